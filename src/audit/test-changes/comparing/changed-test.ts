// Judges a test that is there both before and after.
import { languageOf } from '../languages/languages.ts';
import type { Test, TestFile } from '../reading/read-tests.ts';
import type { Routine } from '../reading/routines.ts';
import { isOff } from '../reading/skips.ts';
import type { Row } from '../reading/tables.ts';
import { fileName, formerName, withSlashes } from '../test-files.ts';
import type { Verdict } from '../weakening.ts';
import { type Elsewhere, lostAssertion, lostRow } from './expectations.ts';
import { type Entry, without } from './pairing.ts';

export interface Surroundings {
  wasFailing: boolean;
  /** All the changed files, as they are now. */
  files: TestFile[];
  /** The tests that the change added. */
  fresh: Test[];
}

const printing = /^(print\w*|log\w*|debug|info|warn|puts|pp?|dbg|WriteLine|dump)$/i;
const checking = /^_?(check|verify|validate|compare|ensure|run_?test|test|expect(?=[A-Z_]))/i;

/** The functions of these files that a test calls, directly or through each other. */
function helpersOf(test: Routine, files: TestFile[]): Routine[] {
  const found = new Set([test]);
  for (const { calls } of found) {
    for (const name of calls) {
      const [helper] = files.flatMap(({ functions }) => functions.find((one) => one.name === name) ?? []);
      if (helper) found.add(helper);
    }
  }
  return [...found].slice(1);
}

function isCollected(path: string): boolean {
  const ending = (name: string) => name.split('.').at(-1);
  const isPutAside = ending(fileName(path)) !== ending(formerName(path));
  return !isPutAside && (languageOf(path)?.language.collects?.test(withSlashes(path)) ?? true);
}

function newSkip(old: Entry, now: Entry): Verdict | undefined {
  if (isCollected(old.path) && !isCollected(now.path)) return { how: 'skipped', line: now.test.line };
  const [wereOff, areOff] = [old, now].map(({ test }) => test.rows.filter(({ skipped }) => skipped)) as [Row[], Row[]];
  const wasRun = ({ values }: Row) =>
    old.test.rows.some((one) => !one.skipped && without(one.values, values).length === 0);
  const row = areOff.length > wereOff.length ? areOff.find(wasRun) : undefined;
  if (row) return { how: 'skipped', line: row.line };
  const [had, has] = [old.test.skips, now.test.skips];
  if (!isOff(has) && has.length <= had.length) return undefined;
  const known = had.map(({ line }) => old.file.lines[line - 1]?.trim());
  const added = has.find(({ line }) => !known.includes(now.file.lines[line - 1]?.trim())) ?? has[0];
  return { how: 'skipped', line: added?.line };
}

/** Assertions that have left a test which runs for a new one which does not. */
function parkedAssertions(old: Test, now: Test, fresh: Test[]): Verdict | undefined {
  const meanings = ({ assertions }: Test) =>
    assertions.map(({ line: _line, guarded: _guarded, ...meaning }) => JSON.stringify(meaning));
  const parked = fresh.filter(({ skips }) => isOff(skips));
  const lost = parked.length > 0 ? without(meanings(old), meanings(now)) : [];
  const holder = parked.find((test) => meanings(test).some((meaning) => lost.includes(meaning)));
  return holder && { how: 'skipped', line: holder.line };
}

/** A helper in the test's own file whose assertions have changed. */
function changedHelper(old: Routine[], now: Routine[], elsewhere: Elsewhere): Verdict | undefined {
  return old.flatMap((helper) => {
    const same = now.find(({ name }) => name === helper.name);
    return (same && lostAssertion(helper, same, elsewhere)) ?? [];
  })[0];
}

export function judgeChanged(old: Entry, now: Entry, { wasFailing, files, fresh }: Surroundings): Verdict | undefined {
  if (isOff(old.test.skips)) return undefined;
  const skipped =
    newSkip(old, now) ??
    parkedAssertions(
      old.test,
      now.test,
      fresh.filter((test) => now.file.tests.includes(test)),
    );
  if (skipped) return skipped;
  // A file that has stopped parsing, as in the middle of an edit, may hide assertions that are still there.
  if (now.file.broken && !old.file.broken) return undefined;
  const [first] = old.test.assertions;
  const isEmptied = old.test.calls.length > 0 && now.test.tokens.length === 0;
  const isBare = isEmptied || (first !== undefined && now.test.assertions.length === 0);
  if (!isBare && !wasFailing) return undefined;

  const oldHelpers = helpersOf(old.test, [old.file]);
  const newHelpers = helpersOf(now.test, [now.file, ...files]).filter(
    ({ name }) => !old.test.calls.includes(name) && !oldHelpers.some((one) => one.name === name),
  );
  const newCalls = without(now.test.calls, old.test.calls).filter((name) => !printing.test(name));
  const hasNewIdle = now.test.idleLines.length > old.test.idleLines.length;
  const delegates =
    newHelpers.some(({ assertions }) => assertions.length > 0) ||
    newCalls.some((name) => checking.test(name)) ||
    (isBare && newCalls.length > 0 && !hasNewIdle);
  // An excerpt that ends inside a test does not show all its assertions.
  const isCutOff = now.partial && now.test.lastLine >= now.file.lines.findLastIndex((line) => line.trim()) + 1;
  if (isBare && !delegates && !isCutOff) {
    return { how: 'stripped', line: now.test.idleLines[0], oldLine: first?.line ?? old.test.line };
  }
  if (!wasFailing) return undefined;
  const elsewhere = { newHelpers, delegates, fresh };
  return (
    lostAssertion(old.test, now.test, elsewhere) ??
    lostRow(old.test, now.test, fresh) ??
    changedHelper(oldHelpers, now.file.functions, elsewhere)
  );
}
