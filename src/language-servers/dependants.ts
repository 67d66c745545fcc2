// Finds the files that a change is most likely to break, since most servers check only the files that are open.
import path from 'node:path';
import { searchFiles } from '../workspace/files/ripgrep.ts';
import type { FileChange } from './language-servers.ts';

export const largestFile = 1_000_000;
const mostWords = 60;
const mostLines = 200_000;
const keywords = new Set(
  `and any as async await bool boolean break case catch char class const continue def default define elif else enum err
  error export extends extern false False fn for from func function if impl import in include int interface is let mod
  mut new nil None not null number of or package private pub public readonly return self Self static str string struct
  the this throw to true True try type typedef undefined use var void while`.split(/\s+/),
);

const importing = /\b(import|from|require|include|use|mod)\b|^\s*(\w+ )?"/;

const indentOf = (line: string) => line.search(/\S/);

/** The lines that `other` lacks, and the heads of the blocks around them, such as a type's name above a new field. */
function touchedLines(text: string, other: string): string[] {
  const spare = Map.groupBy(other.split('\n'), (line) => line);
  const touched = new Set<string>();
  let heads: string[] = [];
  for (const line of text.split('\n')) {
    const indent = indentOf(line);
    if (indent < 0) continue;
    // A closing bracket belongs to the head that opened it, as with a return type after a list of parameters.
    const isClosing = /^\s*[)\]{]/.test(line);
    heads = [...heads.filter((head) => indentOf(head) < indent + Number(isClosing)), line].slice(-12);
    if (spare.get(line)?.pop() === undefined) for (const head of heads) touched.add(head);
  }
  return [...touched];
}

/** The name under which other files import this one. */
export function moduleName(file: string): string {
  const [stem = ''] = path.basename(file).split('.');
  return /^(index|__init__|mod|lib)$/.test(stem) || file.endsWith('.go') ? path.basename(path.dirname(file)) : stem;
}

/** The outermost lines come first, since they hold the names that other files can use. */
const codeLinesOf = (changes: FileChange[]) =>
  changes
    .flatMap(({ before = '', after = '' }) => [...touchedLines(before, after), ...touchedLines(after, before)])
    .filter((line) => !/^\s*(\/\/|\* |# )/.test(line))
    .sort((a, b) => indentOf(a) - indentOf(b));

function wordsOf(lines: string[]): string[] {
  const words = new Set(lines.flatMap((line) => line.slice(0, 500).match(/[\p{L}_][\p{L}\d_]*/gu) ?? []));
  return [...words].filter((word) => !keywords.has(word)).slice(0, mostWords);
}

export type Wanted = (file: string) => boolean;

/** By word, the files that have it, and those that import one of the `modules`. */
async function search(modules: string[], others: string[], folder: string, wanted: Wanted) {
  const words = [...new Set([...modules, ...others])].filter(Boolean).sort((a, b) => b.length - a.length);
  const pattern = words.map((word) => word.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')).join('|');
  const query = { pattern, wholeWord: true, largest: largestFile, mostSpans: 10 };
  const byWord = new Map<string, Set<string>>();
  const importers = new Set<string>();
  let count = 0;
  for await (const { file, text = '', spans = [] } of searchFiles(query, folder, wanted, AbortSignal.timeout(30_000))) {
    for (const word of spans.map((span) => text.slice(...span))) {
      byWord.set(word, (byWord.get(word) ?? new Set<string>()).add(file));
      if (modules.includes(word) && importing.test(text)) importers.add(file);
    }
    if (++count > mostLines) break;
  }
  return { byWord, importers };
}

/**
 * `likeliest` are the `wanted` files in a folder that name a changed module or a word of the change, or import it
 * through others, in order. `users` import it in either way or lie beside it, and are sought up to `enough`.
 */
export async function dependantsOf(changes: FileChange[], folder: string, wanted: Wanted, enough: number) {
  const lines = codeLinesOf(changes);
  if (lines.length === 0 && changes.every(({ before, after }) => before && after)) return { likeliest: [], users: [] };
  const paths = changes.map((change) => change.path);
  const { byWord, importers } = await search(paths.map(moduleName), wordsOf(lines), folder, wanted);
  // A rare word says more than a common one.
  const scores = new Map<string, number>();
  for (const files of byWord.values()) {
    for (const file of files) scores.set(file, (scores.get(file) ?? 0) + 1 / files.size);
  }
  const folders = new Set(paths.map(path.dirname));
  const nearness = (file: string) => (importers.has(file) ? 8 : folders.has(path.dirname(file)) ? 3 : 1);
  const ranked = [...scores]
    .map(([file, score]) => ({ file, rank: score * nearness(file) }))
    .sort((a, b) => b.rank - a.rank || (a.file < b.file ? -1 : 1))
    .map(({ file }) => file);

  // An inferred type, a re-export or a header carries a change to files that name nothing of it.
  const users = new Set(ranked.filter((file) => nearness(file) > 1));
  for (let last = [...importers]; last.length > 0 && users.size <= enough; ) {
    const found = await search(last.map(moduleName), [], folder, (file) => wanted(file) && !importers.has(file));
    last = [...found.importers].sort();
    for (const file of last) for (const known of [importers, users]) known.add(file);
  }
  // In a large project, files that merely share a word would take every place.
  const first = ranked.slice(0, Math.ceil(enough * 0.75));
  return { likeliest: [...new Set([...first, ...users, ...ranked])], users: [...users] };
}
