// Judges a test that no test after the change answers to.
import type { TestFile } from '../reading/read-tests.ts';
import { isOff } from '../reading/skips.ts';
import { isValueToken } from '../reading/syntax.ts';
import type { Verdict } from '../weakening.ts';
import { type Entry, likeness, titleWords, without } from './pairing.ts';

export interface Remains {
  wasFailing: boolean;
  /** The test's file as it is now, if it still exists. */
  file?: TestFile;
  /** The tests that are still there, as they were. */
  kept: Entry[];
  /** The tests under names that are new. */
  successors: Entry[];
  /** The names and literals that the change wrote, leaving out those of tests that only stayed. */
  written: Set<string>;
}

/** The line at which the test is still in the file, in a comment or as a function that nothing calls. */
function shelvedAt({ test, file: old }: Entry, file: TestFile): number | undefined {
  const head = old.lines
    .slice(test.line - 1, test.lastLine)
    .find((line) => line.includes(test.name))
    ?.trim();
  const isInComment = ({ text }: { text: string }) => head !== undefined && text.includes(head);
  const comment = old.comments.some(isInComment) ? undefined : file.comments.find(isInComment);
  if (comment && head) return comment.line + comment.text.slice(0, comment.text.indexOf(head)).split('\n').length - 1;
  return file.functions.find(
    ({ name, tokens }) =>
      likeness(tokens, test.tokens) >= 0.9 &&
      !old.functions.some((one) => one.name === name) &&
      file.tokens.filter((token) => token === name).length <= 1,
  )?.line;
}

/** Whether what set the test apart from its neighbours was written again elsewhere, as when tests become a table. */
function isAbsorbed({ test }: Entry, { written, wasFailing }: Remains): boolean {
  const values = [...new Set(test.tokens.filter(isValueToken))];
  const marks = values.length >= 2 ? values : [...new Set(test.tokens)];
  const expected = test.assertions.flatMap((assertion) => assertion.expected.filter(isValueToken));
  if (wasFailing && expected.some((value) => !written.has(value) && !written.has(value.slice(1)))) return false;
  return marks.length > 0 && marks.filter((mark) => written.has(mark)).length >= marks.length * 0.6;
}

export function judgeMissing(old: Entry, remains: Remains): Verdict | undefined {
  const { test } = old;
  const { file, kept } = remains;
  if (isOff(test.skips) || test.tokens.length === 0) return undefined;
  const line = file && shelvedAt(old, file);
  if (line) return { how: 'skipped', line };
  // A file that does not parse, as in the middle of an edit, may still hold the test.
  if (file?.broken && file.lines.some((text) => text.includes(test.name))) return undefined;
  // The same code in another suite of the file runs with another set-up.
  const isTwin = ({ path, test: other }: Entry) =>
    other.tokens.length === test.tokens.length &&
    other.tokens.every((token, i) => token === test.tokens[i]) &&
    (path !== old.path || other.suites.join() === test.suites.join());
  if ((!remains.wasFailing && kept.some(isTwin)) || isAbsorbed(old, remains)) return undefined;
  const isMergedInto = ({ path, test: other }: Entry) =>
    path === old.path &&
    other.rows.length > 0 &&
    likeness(other.tokens, test.tokens) + likeness(titleWords(other), titleWords(test)) >= 0.8;
  if (!remains.wasFailing && remains.successors.some(isMergedInto)) return undefined;
  return { how: 'deleted', oldLine: test.line };
}

/** See `Remains.written`. */
export function writtenTokens(before: TestFile[], after: TestFile[], missing: Entry[]): Set<string> {
  const gone = missing
    .filter(({ test }) => !missing.some((other) => other.test === test.parent))
    .flatMap(({ test }) => test.tokens);
  const stayed = without(
    before.flatMap(({ tokens }) => tokens),
    gone,
  );
  return new Set(
    without(
      after.flatMap(({ tokens }) => tokens),
      stayed,
    ),
  );
}
