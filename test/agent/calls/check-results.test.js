import { expect, test } from 'vitest';
import { call, startSession } from '../../support/engine.js';

const files = {
  'sum.test.js': `const { test } = require('node:test');
test('adds', () => { throw new Error('no'); });
test('subtracts', () => {});`,
  Makefile: 'lint:\n\t@true\ntest:\n\t@echo "--- FAIL: TestAdds (0.00s)"; read -p "more? " x; echo FAIL; exit 1\n',
};

test('a result says what its checks came to, and the model is told of a failure that the exit code hides', async () => {
  const shell = (command) => call('shell', { command });
  const answer = ({ messages }) => call('shell_input', { id: /id (sh-\w+)/.exec(messages.at(-1).text)[1], text: 'y' });
  const script = [
    shell('node --test 2>&1 | tail -8'),
    shell('make lint && false'),
    shell('make lint; make test'),
    answer,
    shell('ls | wc -l'),
  ];
  const session = await startSession([...script, { text: 'Done.' }], { files });
  await session.turn('Run the checks.');
  const results = session.of('tool.finished');
  expect(results.map(({ status, exitCode, outcome }) => [status, exitCode, outcome])).toEqual([
    ['ok', 0, '1 failed, 1 passed'],
    ['error', 1, 'passed · exit 1'],
    ['ok', undefined, 'waiting for input'],
    ['error', 2, 'Lint: passed · Tests: 1 failed'],
    ['ok', 0, 'exit 0'],
  ]);
  expect(results[0].pipelines).toEqual([{ start: 0, exitCodes: [1, 0] }]);
  expect(results.flatMap(({ output }) => output.match(/^\[`.*/gm) ?? [])).toEqual([
    '[`node --test` failed (1 failed, 1 passed). The exit code 0 is that of what came after it.]',
  ]);
});
