// A log may show an edit to a few lines of a test, and never the line that names the test. Such lines are given a made-up
// test to stand in, if they can be told to be those that had just failed.
import { oneLine } from '../../protocol/text/wording.ts';
import type { CheckRun } from '../check-history.ts';
import type { ChangedText } from '../files/versions.ts';
import { isSameFile } from '../test-changes/test-files.ts';
import { type Weakening, weakenedTests } from '../test-changes/weakened-tests.ts';

const standIn = 'TestStandIn';
/** By the ending of the file's name, what goes around the lines. The line after them shows that the test has ended. */
const frames: [RegExp, string, string][] = [
  [/\.[cm]?[jt]sx?$/, `test('${standIn}', async () => {`, '});\nend();'],
  [/\.py$/, `def test_${standIn}(self):`, 'end()'],
  [/\.go$/, `func ${standIn}(t *testing.T) {`, '}\nvar end int'],
  [/\.rs$/, `#[test]\nfn ${standIn}() {`, '}\nuse end;'],
];
const namesTest = /\b(def|func|fn) |\b(test|it|describe)(\.\w+)*\(/;
const literal = /\b\d[\d.]*\b|(?<=['"])[^'"\n]{2,}(?=['"])/g;

const paragraphsOf = (text = '') => text.split(/\n\s*\n/).filter((one) => one.trim());

function framed(lines: string, [, head, foot]: (typeof frames)[number]): string {
  const indented = lines.replace(/^\n+|\s+$/g, '').replace(/^(?=\S)/gm, /\n( +)/.exec(lines)?.[1] ?? '    ');
  const unclosed = Math.max(lines.split('{').length - lines.split('}').length, 0);
  return `${head}\n${indented}\n${'}\n'.repeat(unclosed)}${foot}\n`;
}

/** Whether the runner printed a line that has gone, or a value that has gone with it. */
function wasPrinted(before: string, after: string, output: string): boolean {
  const lines = before.split('\n').map((line) => line.trim());
  const gone = lines.filter((line) => line && !after.includes(line));
  const printed = new Set(output.match(literal));
  const isTelling = (value: string) => value.length > 1 && printed.has(value);
  return gone.some((line) => (line.length > 8 && output.includes(line)) || line.match(literal)?.some(isTelling));
}

/** Whether nothing changed but values that the runner printed, for others that it printed: the expected for the actual. */
function takesPrintedValue(before: string, after: string, output: string): boolean {
  const [old, now, printed] = [before.match(literal) ?? [], after.match(literal) ?? [], new Set(output.match(literal))];
  const changed = old.flatMap((value, at) => (value === now[at] ? [] : [value, now[at] ?? '']));
  const isTelling = changed.some((value) => value.length > 1) && changed.every((value) => printed.has(value));
  return isTelling && before.replace(literal, '') === after.replace(literal, '');
}

/** An edit may quote so little of a test's first line that it does not parse. */
function skippedByHead({ path: file }: ChangedText, before: string, after: string): Weakening | undefined {
  const skips = /\b(?:(?:test|it|describe)\.(?:skip|todo)|x(?:it|test|describe))\((['"`])(.*?)(?:\1.*)?$/m;
  const [code = '', quote, test = ''] = skips.exec(after) ?? [];
  const ranBefore = ['test', 'it', 'describe'].some((word) => before.includes(`${word}(${quote}${test}`));
  return ranBefore && !skips.test(before) ? { how: 'skipped', path: file, test, code, wasFailing: false } : undefined;
}

export async function weakenedLooseLines(file: ChangedText, failed: CheckRun[]): Promise<Weakening[]> {
  const frame = frames.find(([ending]) => ending.test(file.path));
  const [old, now] = [paragraphsOf(file.before), paragraphsOf(file.after)];
  const before = old.filter((one) => !now.includes(one)).join('\n');
  const after = now.filter((one) => !old.includes(one)).join('\n');
  const skipped = skippedByHead(file, before, after);
  if (skipped) return [skipped];
  if (!frame || !before || namesTest.test(before + after)) return [];
  const failuresIn = ({ failures }: CheckRun) => failures.filter((one) => one.file && isSameFile(one.file, file.path));
  const run = failed.findLast((one) => failuresIn(one).length > 0 && wasPrinted(before, after, one.output ?? ''));
  if (!run) return [];
  const [first, second] = failuresIn(run);
  // Which of several failing tests holds the lines is not known.
  const test = first && !second ? first.name : 'a failing test';
  const whole = { path: file.path, before: framed(before, frame), after: framed(after, frame) };
  const [found] = await weakenedTests([whole], [{ name: standIn }, { name: `test_${standIn}` }]);
  // The test may well have other assertions than these.
  const isChanged = found ? found.how !== 'deleted' : takesPrintedValue(before, after, run.output ?? '');
  const how = found?.how === 'skipped' ? 'skipped' : 'expectation';
  return isChanged ? [{ how, path: file.path, test, code: found?.code ?? oneLine(after, 200), wasFailing: true }] : [];
}
