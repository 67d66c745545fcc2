import { expect, test } from 'vitest';
import { commandLine, sightline } from '../support/command.js';
import { longTest } from '../support/length.js';
import { scratchFolder } from '../support/scratch.js';

longTest('`dialect` prints the route, and the very prompt that the model is sent', async () => {
  const { run, server, root, env } = await commandLine([{ text: 'Hello.' }]);
  await run('--dialect', 'qwen', 'Hi');
  const { code, stdout } = await sightline(['dialect', 'ollama/Qwen3-Coder:30b'], { cwd: root, env });
  expect(code).toBe(0);
  expect(stdout).toContain('Dialect:   qwen (matches "qwen*")');
  expect(stdout.slice(stdout.indexOf('\n\n')).trim()).toBe(server.steps[0].body.messages[0].content);
});

longTest("`dialect` uses a project's prompt only with trust", async () => {
  const cwd = scratchFolder({ '.sightline/dialects/claude/prompt.md': 'House rules.' });
  const untrusted = await sightline(['dialect', 'claude-opus-5'], { cwd });
  expect(untrusted.stderr).toContain('is not loaded');
  expect(untrusted.stdout).not.toContain('House rules.');
  expect((await sightline(['dialect', 'claude-opus-5', '--trust'], { cwd })).stdout).toMatch(/\n\nHouse rules\.\n$/);
});

test('`dialect` with no model is bad usage', async () => {
  expect(await sightline(['dialect'], { cwd: scratchFolder() })).toMatchObject({ code: 2, stdout: '' });
});

test('a model with the text dialect reads a file through tags alone', async () => {
  const script = [{ text: 'Looking.\n<call tool="Read">{"file_path": "a.txt"}</call>\nIt says no.' }, { text: 'Yes.' }];
  const { run, server } = await commandLine(script, { files: { 'a.txt': 'affirmative' } });
  expect(await run('--dialect', 'text', 'What does a.txt say?')).toMatchObject({ code: 0, stdout: 'Yes.\n' });
  const { tools, messages } = server.steps[1].body;
  expect(tools).toBeUndefined();
  expect(messages.at(-2).content).not.toContain('It says no.');
  expect(messages.at(-1).content).toMatch(/^<result tool="\w+">.*affirmative/s);
});
