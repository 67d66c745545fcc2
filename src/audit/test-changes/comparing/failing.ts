// Matches the names that runners print with the tests in a file.
import type { Failure } from '../../../protocol/audit.ts';
import type { Test } from '../reading/read-tests.ts';
import { wordsOf } from '../reading/syntax.ts';
import { isSameFile } from '../test-files.ts';

const spaced = (text: string) => ` ${wordsOf(text).join(' ')} `;
/** The parts of a title that a table fills in. */
const placeholder = /%[sdifjop#]|\$\{[^}]*\}|#\{[^}]*\}|\$[\w.]+/g;

/** How much of the failure's name the test accounts for, in characters. It is 0 if they do not match. */
function fit(name: string, { name: title, suites }: Test): number {
  const own = title.split(placeholder).map((part) => wordsOf(part).join(' '));
  if (own.join('') === '') return 0;
  const pattern = new RegExp(` ${own.map((part) => part && `${part} `).join('(?:.* )?')}$`);
  // A case's parameters or a subtest's name may follow the test's own.
  const heads = [
    name,
    ...[...name.matchAll(/[[(/]| [›>] | with data set|::case_/g)].map(({ index }) => name.slice(0, index)),
  ];
  for (const head of heads) {
    const words = spaced(head);
    const at = words.search(pattern);
    if (at < 0) continue;
    const ahead = words.slice(0, at + 1);
    const matched = suites.filter((suite) => ahead.includes(spaced(suite)));
    // What stands ahead of the title must be a suite or end at a separator, or "adds" would match "never adds".
    const qualifiers = [...head.matchAll(/::|[./#›>:]/g)].map(({ index }) => spaced(head.slice(0, index)));
    const suite = suites.at(-1);
    if (ahead !== ' ' && !qualifiers.includes(ahead) && !(suite && ahead.endsWith(spaced(suite))) && own[0] !== '')
      continue;
    return own.join('').length + matched.join('').length + (head === name ? 1 : 0);
  }
  return 0;
}

/** The tests that the failures name. Of several with one title, those whose suites, file and line fit best are taken. */
export function failingTests<Entry extends { path: string; test: Test }>(
  entries: Entry[],
  failing: Failure[],
): Set<Entry> {
  return new Set(
    failing.flatMap(({ name, file, line }) => {
      const named = name.match(/^(\S+\.\w+)(::| [›>] )/)?.[1];
      // A failure's own file may be that of a helper in which it was thrown, so it rules out only other files of tests.
      const printed = named ?? (file && /(test|spec)[^/]*$/i.test(file) ? file : undefined);
      const scores = entries.map(({ path, test }) => {
        const score = printed && !isSameFile(printed, path) ? 0 : fit(name, test);
        return score && score + (line && line >= test.line && line <= test.lastLine ? 0.5 : 0);
      });
      const best = Math.max(0, ...scores);
      return best > 0 ? entries.filter((_, i) => scores[i] === best) : [];
    }),
  );
}
