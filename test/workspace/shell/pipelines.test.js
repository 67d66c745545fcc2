import fc from 'fast-check';
import { spawn } from 'node-pty';
import { describe, expect, test } from 'vitest';
import { pipelineReports, withInsertions } from '../../../src/tools/shell/pipeline-codes.ts';
import { PipelineMarks } from '../../../src/workspace/shell/pipeline-marks.ts';
import { longTest } from '../../support/length.js';
import { scratchFolder } from '../../support/scratch.js';
import { testRig } from './rig.js';

/** Set these to compare under another Bash, or on more commands. */
const bash = process.env.SIGHTLINE_TEST_BASH ?? '/bin/bash';
const numRuns = Number(process.env.SIGHTLINE_TEST_RUNS ?? 40);

/** The closing `read` keeps the terminal open until all of the output has been taken from it. */
function inTerminal(script, cwd) {
  const marks = new PipelineMarks();
  const pty = spawn('/bin/sh', ['-c', '"$0" -c "$1"; echo "ended with $?."; read x', bash, script], { cwd });
  let output = '';
  return new Promise((resolve) =>
    pty.onData((chunk) => {
      output += marks.scan(chunk);
      if (!/ended with \d+\./.test(output)) return;
      pty.kill();
      resolve({ output: output.trimEnd(), pipelines: marks.pipelines });
    }),
  );
}

/** Runs a command with and without the reports, expects the same of both, and returns the reported codes. */
async function compare(command, folder) {
  const script = withInsertions(command, await pipelineReports(command, folder));
  const [plain, reported] = await Promise.all([inTerminal(command, folder), inTerminal(script, folder)]);
  expect(reported.output, command).toBe(plain.output);
  return reported.pipelines;
}

test.each([
  ['false | true; echo $?', { 'false |': [1, 0] }],
  ['echo é😀 && sh -c "exit 3" 2>&1 | cat | false || echo $?', { 'sh -c': [3, 0, 1] }],
  ['false && true | true', {}],
  ['! true | false; echo $?', {}],
  ['set -e; true | false && echo no; false | true; true | false; echo no', { 'true |': [0, 1], 'false |': [1, 0] }],
  ['set -o pipefail; false | true; echo $?', { 'false |': [1, 0] }],
  ['trap \'echo "left with $?"\' EXIT; true | false', { 'true |': [0, 1] }],
  ['echo last; false | true; echo "$_" $#', { 'false |': [1, 0] }],
  ['IFS=; set -u; false |\n  true # why\nmissing', { 'false |': [1, 0] }],
  ['if false | true; then (cd . && true | false); fi', { 'false |': [1, 0], 'true |': [0, 1] }],
  ['cat <<END\na | b\nEND\nfalse | true', { 'false |': [1, 0] }],
  ['exec >/dev/null 2>&1; false | true', { 'false |': [1, 0] }],
  ['true | false | cat # why\necho a && echo b', { 'true |': [0, 1, 0] }],
  ['test -f missing || true', { test: [1] }],
  ['sh -c "exit 2" tests; echo $?', { sh: [2] }],
  ['true; test -f missing', {}],
  [`false | true; echo \${PIPESTATUS[0]}`, {}],
  ['true | false & wait $!; echo $?', {}],
  ['for n in 1 2; do false | true; done; f() { false | true; }; f; echo $(false | true)', {}],
  ['cat <<END | cat\ntext\nEND', {}],
  ['false | true; fi', {}],
  ['echo a | cat \\', {}],
])('%j means the same with its pipelines reported', async (command, expected) => {
  const pipelines = Object.entries(expected).map(([text, exitCodes]) => ({ start: command.indexOf(text), exitCodes }));
  expect(await compare(command, scratchFolder())).toEqual(pipelines);
});

longTest('generated commands print the same and end the same with their pipelines reported', async () => {
  const folder = scratchFolder();
  // Only a pipeline's last stage prints, so that the order of the output is fixed.
  const quiet = fc.constantFrom(
    'true',
    'false',
    'test -f x',
    '(exit 3)',
    'sh -c "exit 4" 2>&1',
    '{ false; true; }',
    'X=1 false',
  );
  const loud = fc.constantFrom(
    'echo $? $LINENO',
    'echo "$_" >&2',
    'missing-test',
    'cat <<<"a | b"',
    'cat <nowhere',
    'exit 5',
  );
  const pipeline = fc
    .tuple(
      fc.constantFrom('', '', '! '),
      fc.array(quiet, { maxLength: 2 }),
      fc.oneof(quiet, loud),
      fc.constantFrom(' | ', '|', ' |\n'),
    )
    .map(([not, first, last, pipe]) => not + [...first, last].join(pipe));
  const joined = (item) =>
    fc
      .tuple(
        item,
        fc.array(fc.tuple(fc.constantFrom('; ', ' && ', ' || ', '\n', ' # note\n', ' \\\n && '), item), {
          maxLength: 3,
        }),
      )
      .map(([first, rest]) => first + rest.flat().join(''));
  const shapes = ['( @ )', '{ @; } 2>&1', 'if @; then echo yes; fi', 'if true; then @; fi', 'case a in a|b) @;; esac'];
  const compound = fc
    .tuple(fc.constantFrom(...shapes), joined(pipeline))
    .map(([shape, list]) => shape.replace('@', () => list));
  const start = fc.constantFrom(
    '',
    'set -e; ',
    'set -eo pipefail\n',
    'set -E; trap "echo trapped" ERR; ',
    'trap "echo $?" EXIT\n',
  );
  let reports = 0;
  const same = async (first, rest) => {
    reports += (await compare(first + rest, folder)).length;
  };
  await fc.assert(fc.asyncProperty(start, joined(fc.oneof(pipeline, pipeline, compound)), same), { seed: 17, numRuns });
  expect(reports).toBeGreaterThan(numRuns / 2);
});

test('the reports are found, and no output lost, wherever the chunks break', () => {
  const text = 'a\x1cb\x1csightline-pipeline:12,2,0,141,0;c';
  for (let size = 1; size <= text.length; size++) {
    const marks = new PipelineMarks();
    const chunks = text.match(new RegExp(`.{1,${size}}`, 'gs'));
    expect(chunks.map((chunk) => marks.scan(chunk)).join('')).toBe('a\x1cbc');
    expect(marks.pipelines).toEqual([{ start: 12, exitCodes: [141, 0] }]);
  }
});

describe.each(['project', 'open'])('with %s rights', (level) => {
  test('a result has the codes of each pipeline, also when it comes from a later call', async () => {
    const rig = testRig();
    const command = 'sh -c "echo one; exit 2" 2>&1 | tail -1; read -p "go? " x; false 2>&1 | grep x';
    const first = await rig.run(command, { level });
    expect(first).toMatchObject({ running: true, output: expect.stringMatching(/^one\ngo\?\n\[/) });
    expect(await rig.input({ id: first.id, text: 'y' })).toMatchObject({
      exitCode: 1,
      output: 'go? y\n[exit 1]',
      pipelines: [
        { start: 0, exitCodes: [2, 0] },
        { start: command.indexOf('false'), exitCodes: [1, 1] },
      ],
    });
    expect(await rig.run('echo plain', { level })).not.toHaveProperty('pipelines');
  });
});
