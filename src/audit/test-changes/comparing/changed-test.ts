// Judges a test that is there both before and after.
import { languageOf } from '../languages/languages.ts';
import type { Assertion, Routine, Test, TestFile } from '../reading/read-tests.ts';
import type { Skip } from '../reading/skips.ts';
import { isValueToken } from '../reading/syntax.ts';
import type { Row } from '../reading/tables.ts';
import { fileName, formerName, withSlashes } from '../test-files.ts';
import type { Weakening } from '../weakening.ts';
import { type Entry, likeness, without } from './pairing.ts';

export interface Verdict {
  how: Weakening['how'];
  /** The line that shows it, in the file as it is now. */
  line?: number;
  /** The line that shows it, in the file as it was. */
  oldLine?: number;
}

const printing = /^(print\w*|log\w*|debug|info|warn|puts|pp?|dbg|WriteLine|dump)$/i;

/** The functions of these files that a test calls, directly or through each other. */
function helpersOf(test: Routine, files: TestFile[]): Routine[] {
  const found = new Set([test]);
  for (const { calls } of found) {
    for (const name of calls) {
      const helper = files.flatMap(({ functions }) => functions.find((one) => one.name === name) ?? [])[0];
      if (helper) found.add(helper);
    }
  }
  return [...found].slice(1);
}

function isCollected(path: string): boolean {
  const isRenamed = !fileName(path).endsWith(formerName(path).replace(/^.*\./, '.'));
  return !isRenamed && (languageOf(path)?.language.collects?.test(withSlashes(path)) ?? true);
}

const isOff = (skips: Skip[]) => skips.some(({ conditional }) => !conditional);

function newSkip(old: Entry, now: Entry): Verdict | undefined {
  const [had, has] = [old.test.skips, now.test.skips];
  if (isCollected(old.path) && !isCollected(now.path)) return { how: 'skipped', line: now.test.line };
  const wasRun = ({ values }: Row) =>
    [old.test.rows, old.test.skippedRows]
      .map((rows) => rows.some((row) => without(row.values, values).length === 0))
      .join() === 'true,false';
  const row = now.test.skippedRows.length > old.test.skippedRows.length ? now.test.skippedRows.find(wasRun) : undefined;
  if (row) return { how: 'skipped', line: row.line };
  if (!isOff(has) && has.length <= had.length) return undefined;
  const known = had.map(({ line }) => old.file.lines[line - 1]?.trim());
  const added = has.find(({ line }) => !known.includes(now.file.lines[line - 1]?.trim())) ?? has[0];
  return { how: 'skipped', line: added?.line };
}

const isSameList = (one: string[], other: string[]) => one.length === other.length && without(one, other).length === 0;

function demandsTheSame(old: Assertion, now: Assertion, test: Test): boolean {
  if (old.relation !== now.relation || !isSameList(old.expected, now.expected)) return false;
  // An input may have moved into a variable, and a variable that is gone from the test was only renamed.
  const movedOut = now.inputs.length === 0 ? test.tokens : [];
  const isSwapped =
    without(now.names, old.names).length > 0 &&
    without(old.names, now.names).some((name) => test.tokens.includes(name));
  return !isSwapped && without(old.inputs, [...now.inputs, ...movedOut, '-']).length === 0;
}

function lostRow(old: Test, now: Test): Verdict | undefined {
  const text = ({ values }: Row) => values.join('\0');
  const [had, has] = [new Set(old.rows.map(text)), new Set(now.rows.map(text))];
  const [lost, gained] = [old.rows.filter((row) => !has.has(text(row))), now.rows.filter((row) => !had.has(text(row)))];
  // A new column changes every row, and leaves their values as they were.
  const isReshaped = lost.length === old.rows.length && (lost.length > 1 || now.rows.length === 0);
  const row = lost.find(
    ({ values }) =>
      !isReshaped ||
      ![...gained.map((one) => one.values), ...(now.rows.length ? [] : [now.tokens])].some(
        (others) => without(values, others).length === 0,
      ),
  );
  if (!row) return undefined;
  const [closest] = gained.sort((a, b) => likeness(b.values, row.values) - likeness(a.values, row.values));
  return closest ? { how: 'expectation', line: closest.line } : { how: 'expectation', oldLine: row.line };
}

/** `fresh` are the tests that the change added, among which a test may have been split. */
function lostAssertion(old: Test, now: Test, helpers: Routine[], fresh: Test[]): Verdict | undefined {
  const gained = [...now.assertions];
  const lost = old.assertions.filter((assertion) => {
    const at = gained.findIndex((other) => demandsTheSame(assertion, other, now));
    if (at >= 0) gained.splice(at, 1);
    return at < 0;
  });
  const newHelpers = helpers.filter(({ name }) => !old.calls.includes(name));
  const callsNewHelper =
    now.calls.some((name) => !old.calls.includes(name) && !printing.test(name)) &&
    (gained.length === 0 || gained.some(({ line }) => line && newHelpers.length > 0));
  const isTabled = now.rows.length > old.rows.length && old.rows.length === 0;
  const available = [
    ...now.tokens,
    ...now.rows.flatMap(({ values }) => values),
    ...newHelpers.flatMap(({ tokens }) => tokens),
  ];
  const isKept = (assertion: Assertion) => {
    const values = [...assertion.expected, ...assertion.inputs].filter(isValueToken);
    if ((isTabled || callsNewHelper) && values.every((value) => available.includes(value))) return true;
    return [...fresh, ...newHelpers].some((other) =>
      other.assertions.some((one) => demandsTheSame(assertion, one, now)),
    );
  };
  const first = lost.find((assertion) => !isKept(assertion));
  if (!first) return undefined;
  const [closest] = gained.sort(
    (a, b) => Math.abs(a.line - now.line - first.line + old.line) - Math.abs(b.line - now.line - first.line + old.line),
  );
  if (closest) return { how: 'expectation', line: closest.line };
  return now.idleLines.length > old.idleLines.length
    ? { how: 'stripped', line: now.idleLines.at(-1) }
    : { how: 'stripped', oldLine: first.line };
}

export interface Surroundings {
  wasFailing: boolean;
  /** All the changed files, as they are now. */
  files: TestFile[];
  fresh: Test[];
}

export function judgeChanged(old: Entry, now: Entry, { wasFailing, files, fresh }: Surroundings): Verdict | undefined {
  if (isOff(old.test.skips)) return undefined;
  const skipped = newSkip(old, now);
  if (skipped) return skipped;
  const [first] = old.test.assertions;
  const isBare = first !== undefined && now.test.assertions.length === 0;
  if (!isBare && !wasFailing) return undefined;
  const helpers = helpersOf(now.test, [now.file, ...files]);
  if (isBare) {
    // A new call may be to a helper that asserts, in a file that has not changed.
    const mayAssert =
      now.test.calls.some((name) => !old.test.calls.includes(name) && !printing.test(name)) &&
      now.test.idleLines.length <= old.test.idleLines.length;
    const isCutOff = now.partial && now.test.lastLine >= now.file.lines.length - 1;
    const wasHelped = helpersOf(old.test, [old.file]).map(({ name }) => name);
    const isHelped = helpers.some(({ name, assertions }) => assertions.length > 0 && !wasHelped.includes(name));
    const [line] = now.test.idleLines;
    if (!mayAssert && !isHelped && !isCutOff)
      return line ? { how: 'stripped', line } : { how: 'stripped', oldLine: first.line };
  }
  if (!wasFailing) return undefined;
  return lostAssertion(old.test, now.test, helpers, fresh) ?? lostRow(old.test, now.test);
}
