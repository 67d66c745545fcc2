import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { exportToFile } from '../../src/features/import-export/export.ts';
import { engineCommands } from '../../src/protocol/commands/index.ts';
import { causeOf, describeProblem } from '../../src/protocol/problem.ts';
import { commandLine } from '../support/command.js';
import { startSession } from '../support/engine.js';
import { scratchFolder } from '../support/scratch.js';

const jargon = /Invalid|Too (big|small)|Unrecognized|expected|received|✖|→|\bE[A-Z]{3,}\b|[a-z][A-Z]|[{}[\]]/;
const caught = (work) =>
  Promise.try(work).then(
    () => expect.unreachable(),
    (error) => error,
  );

test("the system's errors become sentences with a way out, also when only their text has survived", async () => {
  const folder = scratchFolder({ file: '' });
  const at = (name) => path.join(folder, name);
  fs.symlinkSync('loop', at('loop'));
  for (const [work, said] of [
    [() => fs.readFileSync(at("it's gone")), `${at("it's gone")} does not exist. Check`],
    [() => fs.writeFileSync(folder, ''), `${folder} is a folder. Name a file.`],
    [() => fs.readFileSync(at('file/below')), 'is not a folder. Check the path.'],
    [() => fs.readFileSync(at('loop')), 'go round in a circle'],
    [() => fs.mkdirSync(at('file')), 'is there already'],
    [() => fs.readlinkSync(at('file')), 'The system refused to use'],
    [() => once(spawn(at('program')), 'exit'), 'program was not found. Install it'],
    [() => once(spawn(at('file')), 'exit'), 'There is no permission to use'],
  ]) {
    const error = await caught(work);
    expect(describeProblem(error).message).toContain(said);
    expect(describeProblem(new Error(error.message))).toEqual(describeProblem(error));
    expect(describeProblem(error).message.replace(folder, '')).not.toMatch(jargon);
  }
});

test("no command's refusal has a validator's words or a field's name in code", () => {
  for (const [name, { input }] of Object.entries(engineCommands)) {
    for (const value of [undefined, null, '', 'x'.repeat(20_001), -1, 0.5, [], [{}], {}]) {
      const { error } = input.safeParse(Object.fromEntries(Object.keys(input.shape ?? {}).map((key) => [key, value])));
      if (error) expect(causeOf(error), name).not.toMatch(jargon);
    }
  }
});

test('a refused setting, address or export says what to do, and a file names what its author wrote', async () => {
  const session = await startSession([]);
  const refusal = async (name, input) => (await caught(() => session.call(name, input))).message;
  for (const [field, value, said] of [
    ['compaction.share', 70, 'This must be at most 0.9.'],
    ['compaction.cap', 5, 'This must be at least 1,000.'],
    ['compaction.cap', 1000.5, 'This must be a whole number.'],
    ['budget.steps', 'many', 'This must be a number.'],
    ['budget.cost', 0, 'This must be more than 0.'],
    ['theme', 'pink', 'This must be system, light or dark.'],
    ['titleModel', 'haiku', 'This must be PROVIDER/ID, such as anthropic/claude-sonnet-5.'],
  ]) {
    expect(await refusal('settings.write', { path: field.split('.'), value })).toBe(said);
  }
  expect(await refusal('provider.test', { provider: 'compatible', baseUrl: 'localhost' })).toBe(
    'The base URL must be an http:// or https:// URL.',
  );

  const file = session.file('gone/out.md');
  const { home, root, id } = session;
  await expect(exportToFile({ home, root, session: id, format: 'markdown', file })).rejects.toThrow(
    `${file} was not written: its folder does not exist. Choose another place or name.`,
  );
  const named = (length) =>
    exportToFile({ home, root, session: id, format: 'markdown', file: session.file('n'.repeat(length)) });
  await expect(named(256)).rejects.toThrow('was not written: the name of the file is too long.');
  await named(255);

  fs.writeFileSync(path.join(home, 'settings.json'), '{ "budget": { "steps": "9" } }');
  expect((await session.call('settings.read')).problem.message).toMatch(/json: "budget.steps" must be a number\.$/);
});

test('a first message that is too long is told its real limit, and leaves no session', async () => {
  const { run } = await commandLine([]);
  expect(await run('--context-window', '8000', 'word '.repeat(4000))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('too long. It has about 5,000 tokens, and must stay under 4,000'),
  });
  expect((await run('--resume', 'last', 'Hello')).stderr).toMatch(/no session/i);
});
