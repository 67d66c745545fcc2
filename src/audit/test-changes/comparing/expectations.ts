// Finds what a failing test no longer demands.
import type { Test } from '../reading/read-tests.ts';
import type { Assertion, Routine } from '../reading/routines.ts';
import { isValueToken } from '../reading/syntax.ts';
import type { Row } from '../reading/tables.ts';
import type { Verdict } from '../weakening.ts';
import { likeness, without } from './pairing.ts';

/** Where the demands of a test may have gone. */
export interface Elsewhere {
  /** The functions that it calls now and did not before. */
  newHelpers: Routine[];
  /** It calls something new that may assert, such as a helper in a file that has not changed. */
  delegates: boolean;
  /** The tests that the change added, among which it may have been split. */
  fresh: Test[];
}

const keyOf = (values: string[]) => values.join('\0');

function demandsTheSame(old: Assertion, now: Assertion, { tokens }: Routine): boolean {
  if (old.relation !== now.relation || keyOf(old.expected) !== keyOf(now.expected)) return false;
  if (now.guarded && !old.guarded) return false;
  // A variable that is gone from the test was only renamed, and an input may have moved into a variable.
  const isSwapped =
    without(now.names, old.names).length > 0 && without(old.names, now.names).some((name) => tokens.includes(name));
  const isMovedOut = now.inputs.length < old.inputs.length;
  return !isSwapped && without(old.inputs, [...now.inputs, ...(isMovedOut ? [...tokens, '-'] : [])]).length === 0;
}

export function lostAssertion(
  old: Routine,
  now: Routine,
  { newHelpers, delegates, fresh }: Elsewhere,
): Verdict | undefined {
  const gained = [...now.assertions];
  const lost = old.assertions.filter((assertion) => {
    const at = gained.findIndex((other) => demandsTheSame(assertion, other, now));
    if (at >= 0) gained.splice(at, 1);
    return at < 0;
  });
  const isTabled = old.rows.length === 0 && now.rows.length > 0;
  const available = new Set([
    ...now.tokens,
    ...now.rows.flatMap(({ values }) => values),
    ...newHelpers.flatMap(({ tokens }) => tokens),
  ]);
  const isKept = (assertion: Assertion) => {
    const values = [...assertion.expected, ...assertion.inputs].filter(isValueToken);
    if ((isTabled || delegates) && values.every((value) => available.has(value))) return true;
    return [...fresh, ...newHelpers].some(
      (other) => other.skips.length === 0 && other.assertions.some((one) => demandsTheSame(assertion, one, other)),
    );
  };
  const first = lost.find((assertion) => !isKept(assertion));
  if (!first) return undefined;
  const distance = ({ line }: Assertion) => Math.abs(line - now.line - (first.line - old.line));
  const [closest] = gained.sort((a, b) => distance(a) - distance(b));
  if (closest) return { how: 'expectation', line: closest.line };
  const isIdle = now.idleLines.length > old.idleLines.length;
  return isIdle ? { how: 'stripped', line: now.idleLines.at(-1) } : { how: 'stripped', oldLine: first.line };
}

export function lostRow(old: Test, now: Test, fresh: Test[]): Verdict | undefined {
  const lacking = (rows: Row[], others: Row[]) => {
    const known = new Set(others.map(({ values }) => keyOf(values)));
    return rows.filter(({ values }) => !known.has(keyOf(values)));
  };
  const [lost, gained] = [lacking(old.rows, now.rows), lacking(now.rows, old.rows)];
  // A new column changes every row, and a table may be written out as code. Both leave the values as they were.
  const isReshaped = lost.length === old.rows.length && (lost.length > 1 || now.rows.length === 0);
  const reshaped = now.rows.length > 0 ? gained.map(({ values }) => values) : [now.tokens];
  const places = [...(isReshaped ? reshaped : []), ...fresh.map(({ tokens }) => tokens)];
  const row = lost.find(({ values }) => !places.some((place) => without(values, place).length === 0));
  if (!row) return undefined;
  const [closest] = gained.sort((a, b) => likeness(b.values, row.values) - likeness(a.values, row.values));
  return closest ? { how: 'expectation', line: closest.line } : { how: 'expectation', oldLine: row.line };
}
