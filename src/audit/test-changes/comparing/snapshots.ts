// Finds the stored snapshots of failing tests that a change has rewritten, in the files of Jest and Vitest.
import type { Failure } from '../../../protocol/audit.ts';
import { wordsOf } from '../reading/syntax.ts';
import type { FileVersions, Weakening } from '../weakening.ts';

const entry = /^exports\[`((?:\\.|[^`\\])*) (\d+)`\] = `((?:\\[\s\S]|[^`\\])*)`;/gm;
const spaced = (text: string) => ` ${wordsOf(text).join(' ')}`;

export function rewrittenSnapshots({ path, before = '', after = '' }: FileVersions, failing: Failure[]): Weakening[] {
  const stored = new Map([...before.matchAll(entry)].map(([, test, count, value]) => [`${test} ${count}`, value]));
  const rewritten = [...after.matchAll(entry)].flatMap(({ 1: test = '', 2: count, 3: value, index }): Weakening[] => {
    const old = stored.get(`${test} ${count}`);
    if (old === undefined || old === value || !failing.some(({ name }) => spaced(name).endsWith(spaced(test))))
      return [];
    return [{ how: 'expectation', path, test, line: after.slice(0, index).split('\n').length, wasFailing: true }];
  });
  return rewritten.filter(({ test }, i) => test !== rewritten[i - 1]?.test);
}
