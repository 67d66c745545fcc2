// A result's `places` say, for each way of searching, where the first right file stood: from 0, or -1 for nowhere.
import { wordsOf } from '../../src/workspace/repo-map/relevance.ts';

/** Many messages start with a scope, such as "jwt:", which gives the folder away. */
export function sharesNoWordWithPath({ query, files }) {
  const inPaths = new Set(files.flatMap((file) => wordsOf(file.replace(/\.\w+$/, ''))));
  return !wordsOf(query).some((word) => inPaths.has(word));
}

function rowOf(results, top) {
  const count = results.length;
  const percent = (share) => Number((100 * share).toFixed(1));
  const found = (name) => results.map(({ places }) => Number(places[name] >= 0 && places[name] < top));
  const [both, words] = [found('both'), found('words')];
  const wins = both.filter((hit, i) => hit > words[i]).length;
  const losses = both.filter((hit, i) => hit < words[i]).length;
  const gain = (wins - losses) / count;
  // The normal approximation for a difference between paired shares.
  const margin = 1.96 * Math.sqrt(((wins + losses) / count - gain ** 2) / count);
  const shares = Object.keys(results[0].places).map((name) => [
    name,
    percent(found(name).filter(Boolean).length / count),
  ]);
  const interval = `${percent(gain - margin)} to ${percent(gain + margin)}`;
  return { count, ...Object.fromEntries(shares), wins, losses, gain: percent(gain), '95% interval': interval };
}

/** Each group is a label, its results, and how many files from the top count. The gain is over words alone. */
export function printTable(groups) {
  const filled = groups.filter(([, results]) => results.length > 0);
  console.table(Object.fromEntries(filled.map(([label, results, top]) => [label, rowOf(results, top)])));
}
