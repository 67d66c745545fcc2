// Works out what became of each test: the same one, or one that was renamed, moved or rewritten.
import type { Test, TestFile } from '../reading/read-tests.ts';
import { wordsOf } from '../reading/syntax.ts';

/** A test and where it is. */
export interface Entry {
  path: string;
  test: Test;
  file: TestFile;
  partial: boolean;
}

/** The items of `list` that are left when each of `others` has taken one equal to it. */
export function without(list: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of others) counts.set(item, (counts.get(item) ?? 0) + 1);
  return list.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count <= 0;
  });
}

/** From 0 for nothing in common to 1 for the same items. */
export const likeness = (one: string[], other: string[]): number =>
  (2 * (one.length - without(one, other).length)) / (one.length + other.length || 1);

export const titleWords = ({ name }: { name: string }): string[] =>
  wordsOf(name).filter((word) => !/^(test|should|it)$/.test(word));
const title = ({ test }: Entry) => titleWords(test).join(' ');
const code = ({ test }: Entry) => test.tokens.join(' ');
const fullName = ({ test }: Entry) => [...test.suites, test.name].join('\n');

/** Beyond this many comparisons, tests are paired by their names and exact code alone. */
const mostComparisons = 40_000;

export function pairTests(before: Entry[], after: Entry[]): Map<Entry, Entry> {
  const pairs = new Map<Entry, Entry>();
  const free = new Set(after);
  const unpaired = () => before.filter((entry) => !pairs.has(entry));
  const pair = (old: Entry, now?: Entry) => now && !pairs.has(old) && free.delete(now) && pairs.set(old, now);

  // A test that is still in its place comes before a copy of it in another file.
  const keys: ((entry: Entry) => string)[] = [
    (entry) => [entry.path, fullName(entry), code(entry)].join('\0'),
    (entry) => [entry.path, title(entry), code(entry)].join('\0'),
    (entry) => [entry.path, fullName(entry)].join('\0'),
    (entry) => [title(entry), code(entry)].join('\0'),
    fullName,
  ];
  for (const key of keys) {
    const candidates = new Map<string, Entry[]>();
    for (const entry of free) candidates.set(key(entry), [...(candidates.get(key(entry)) ?? []), entry]);
    for (const old of unpaired()) pair(old, candidates.get(key(old))?.shift());
  }

  const left = unpaired();
  const isAffordable = left.length * free.size <= mostComparisons;
  const scored = left.flatMap((old) =>
    [...free].flatMap((now) => {
      if (!isAffordable && old.test.name !== now.test.name && old.test.tokens.length !== now.test.tokens.length)
        return [];
      const [body, name] = [
        likeness(old.test.tokens, now.test.tokens),
        likeness(titleWords(old.test), titleWords(now.test)),
      ];
      const isNear = old.path === now.path;
      const isSame = body >= 0.75 || (name === 1 && (isNear || body >= 0.3)) || body + name >= (isNear ? 0.9 : 1.2);
      return isSame ? [{ old, now, score: body + name + (isNear ? 0.1 : 0) }] : [];
    }),
  );
  for (const { old, now } of scored.sort((a, b) => b.score - a.score)) pair(old, now);
  return pairs;
}
