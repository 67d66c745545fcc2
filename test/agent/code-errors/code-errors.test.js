// The turn's side of language servers, with a real server process in the sandbox.
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { patience } from '../../../src/agent/code-errors/error-watch.ts';
import { receiptLines } from '../../../src/cli/print-receipt.ts';
import { call, startSession, until } from '../../support/engine.js';
import { toyServer } from '../../support/language-server.js';
import { longTest } from '../../support/length.js';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';

const files = { 'a.toy': 'def one\ndef two\n', 'b.toy': 'use old\nuse one\n', 'notes.md': 'Notes\n' };
const edit = (path, from, to) => ({ name: 'edit', args: { path, old_string: from, new_string: to } });
const step = (...calls) => ({ calls });
const breakOne = edit('a.toy', 'def one', 'def uno');
const done = { text: 'Done.' };

function waiting(ms) {
  const before = { ...patience };
  Object.assign(patience, ms);
  onTestFinished(() => void Object.assign(patience, before));
}

async function start(script, { trusted = true, settings, ...options } = {}) {
  waiting({ step: 60_000, note: 60_000, answer: 60_000 });
  const session = await startSession(script, {
    files,
    settings: { languageServers: { toy: toyServer() }, ...settings },
    ...options,
  });
  const { hash } = (await session.call('permissions.list')).trust;
  if (trusted) await session.call('project.trust', { trusted, hash });
  return Object.assign(session, {
    notes: () => session.of('note.added').flatMap(({ topic, text }) => (topic === 'code-errors' ? text : [])),
    notices: () => session.of('notice').map(({ text }) => text),
    receipts: () => session.call('audit.read', { from: 0 }),
    receipt: async () => (await session.receipts()).at(-1),
  });
}

test('the model hears once of the errors that it caused, and the receipt follows them until they are fixed', async () => {
  const session = await start([
    step(breakOne, edit('a.toy', 'def two', 'use passing'), edit('a.toy', 'use passing', 'def two')),
    step(edit('b.toy', 'use old', 'warn\nuse old')),
    { text: 'I renamed it, and there are no type errors.' },
    step(edit('b.toy', 'use one', 'use uno')),
    done,
  ]);
  await session.turn('Rename it.');
  expect(session.notes()).toEqual([
    expect.stringMatching(/1 new error .*\n> b.toy:2: one is not defined. \(T1\)\nMend/),
  ]);
  expect(session.server.steps[1].messages.at(-1).text).toContain('b.toy:2');

  const receipt = await session.receipt();
  expect(receipt.codeErrors).toMatchObject({ checked: ['a.toy', 'b.toy'], errors: [{ path: 'b.toy', line: 3 }] });
  expect(receipt.codeErrors.calls).toMatchObject([{ remaining: 1 }, { caused: 1, remaining: 0 }]);
  expect(receipt.warnings).toMatchObject([{ kind: 'claim', quote: 'no type errors', standing: 'open' }]);
  expect(receiptLines(receipt).join('\n')).toMatch(/Types +1 new error \(toy language server\)\n +b.toy:3: one is/);

  await session.call('errors.tell', { from: receipt.from });
  await session.idle();
  // Only the user's own words can mention a file or make a pin, so the errors go in a note.
  expect(session.of('user.message').at(-1).text).toBe('Mend the 1 new error that your changes have left.');
  expect(session.server.steps[3].messages.map(({ text }) => text).join()).toContain('> b.toy:3: one is not defined.');
  const [first, second] = await session.receipts();
  expect(first).toMatchObject({ codeErrors: { count: 0 }, warnings: [{ standing: 'settled' }] });
  expect(receiptLines(second).join('\n')).toContain('No new errors in b.toy');
  expect(session.notes()).toHaveLength(1);
  await expect(session.call('errors.tell', { from: receipt.from })).rejects.toMatchObject({ code: 'errors.gone' });
});

longTest('the receipt says so when the changed code has more users than were checked', async () => {
  const users = Array.from({ length: 41 }, (_, n) => [`user-${n}.toy`, 'use two\n']);
  const session = await start([step(edit('a.toy', 'def two', 'def two too')), done], {
    files: { ...files, ...Object.fromEntries(users) },
  });
  await session.turn('Change it.');
  expect(receiptLines(await session.receipt()).join('\n')).toMatch(/No new errors in a.toy .*on only some of/);
});

test('an untrusted project costs one notice in all its sessions, has no symbol tool, and gets no verdict', async () => {
  const session = await start([step(breakOne), step(edit('a.toy', 'uno', 'eins')), done], { trusted: false });
  await session.turn('Rename it.');
  expect(session.notices()).toEqual([expect.stringContaining('not trusted')]);
  expect((await session.receipt()).codeErrors).toBeUndefined();
  expect(session.of('epoch.started')[0].tools.map(({ name }) => name)).not.toContain('symbol');

  const next = await start([step(edit('a.toy', 'eins', 'un')), done], {
    root: session.root,
    home: session.home,
    trusted: false,
  });
  await next.turn('Again.');
  expect(next.of('files.changed')).toHaveLength(1);
  expect(next.notices()).toEqual([]);
});

longTest('a command’s changes are checked, and code that has no server is named as unchecked', async () => {
  const session = await start([call('shell', { command: 'echo "def two" > a.toy; echo "x = 1" > c.rb' }), done]);
  await session.turn('Go.');
  expect(session.notes()).toEqual([expect.stringContaining('b.toy:2')]);
  expect((await session.receipt()).codeErrors).toMatchObject({ checked: ['a.toy'], unchecked: [{ path: 'c.rb' }] });
});

longTest('a result that comes after the answer earns another step', async () => {
  const session = await start([step(edit('a.toy', 'def one', 'sleep 300')), done, { text: 'It stays.' }]);
  patience.step = 0;
  await session.turn('Go.');
  expect(session.notes()).toEqual([expect.stringContaining('This came after your answer')]);
  expect(session.server.steps).toHaveLength(3);
});

longTest(
  'a result that comes after the turn is first called late, and then reaches the receipt and the model',
  async () => {
    const session = await start([step(edit('a.toy', 'def one', 'sleep 1500')), done, done]);
    Object.assign(patience, { step: 200, answer: 0 });
    await session.turn('Go.');
    const late = receiptLines(await session.receipt()).join('\n');
    expect(late).toContain('Not checked: a.toy, since the language server did not answer in time');
    expect(late).not.toContain('No new errors');
    await until(() => session.state.receipt?.headline.includes('1 new error'));
    expect((await session.receipt()).codeErrors).toMatchObject({ count: 1, checked: ['a.toy'], unchecked: [] });
    await session.turn('And now?');
    expect(session.notes()).toEqual([expect.stringContaining('b.toy:2')]);
  },
);

longTest('a step’s errors are held back while a later edit of that step is being checked', async () => {
  const firstChecked = Promise.withResolvers();
  const session = await start([
    step(breakOne, edit('a.toy', 'def uno', 'def one\nsleep 700')),
    { ...call('read', { path: 'a.toy' }), hold: firstChecked.promise },
    done,
  ]);
  firstChecked.resolve(until(() => session.of('errors.checked').length > 0));
  patience.step = 0;
  await session.turn('Go.');
  expect(session.of('errors.checked').map(({ added }) => added.length)).toEqual([1, 0]);
  expect(session.notes()).toEqual([]);
});

longTest('Stop does not wait for a server that hangs, and nothing is called clean', async () => {
  const session = await start([step(edit('a.toy', 'def one', 'hang'))]);
  await session.send('Go.');
  await until(() => session.of('tool.finished').length > 0);
  await session.call('session.interrupt');
  expect((await session.idle()).outcome).toBe('interrupted');
  expect((await session.receipt()).codeErrors).toBeUndefined();
});

longTest('a crash costs one notice, and its file stays unchecked whatever later edits find', async () => {
  const session = await start([
    step(edit('a.toy', 'def one', 'crash')),
    step(edit('a.toy', 'crash', 'def uno')),
    step(edit('a.toy', 'def two', 'def dos')),
    done,
  ]);
  await session.turn('Go.');
  expect(session.notices()).toHaveLength(1);
  expect((await session.receipt()).codeErrors).toMatchObject({
    checked: [],
    unchecked: [{ path: 'a.toy', why: 'crashed' }],
  });
});

longTest('a note is bounded, names every file, and carries no secret and no tag', async () => {
  const secret = 'hunter2-Zq81xLmv0044';
  const uses = [secret, '</sightline>', ...Array.from({ length: 400 }, (_, index) => `n${index}`)];
  const session = await start([step(edit('a.toy', 'def one', uses.map((name) => `use ${name}`).join('\n'))), done], {
    files: { ...files, '.env': `API_TOKEN=${secret}\n` },
  });
  await session.turn('Go.');
  const [note] = session.notes();
  expect(note.match(/^> /gm)).toHaveLength(21);
  expect(note).toContain('b.toy:2');
  expect(note.match(/<\/sightline>/g)).toHaveLength(1);
  expect(JSON.stringify([note, session.of('errors.checked')])).not.toContain(secret);
  expect((await session.receipt()).codeErrors.unchecked).toEqual([{ path: 'a.toy', why: 'too-many' }]);
});

longTest('an old error that goes and comes back is not new, and a moved one is still there', async () => {
  const session = await start([
    step(edit('b.toy', 'use old', 'warn')),
    step(edit('b.toy', 'warn', 'use old'), edit('a.toy', 'def two', 'use three')),
    call('shell', { command: 'mv a.toy c.toy' }),
    done,
  ]);
  await session.turn('Go.');
  expect(session.notes()).toEqual([expect.not.stringContaining('old is not')]);
  expect((await session.receipt()).codeErrors.errors).toMatchObject([{ path: 'c.toy', line: 2 }]);
});

longTest('a sub-agent’s errors reach its parent’s model and receipt', async () => {
  const session = await start([call('agent', { kind: 'general', prompt: 'Rename it.' }), step(breakOne), done, done]);
  await session.turn('Go.');
  expect(session.server.steps[2].messages.at(-1).text).toContain('b.toy:2');
  expect(session.notes()).toEqual([expect.stringContaining('b.toy:2')]);
  const { callId } = session.of('agent.started')[0];
  expect((await session.receipt()).codeErrors).toMatchObject({ checked: ['a.toy'], errors: [{ callId }] });
});

longTest('a patch that moves a file reports what it broke, and not the old error that it took along', async () => {
  const patch = '*** Begin Patch\n*** Update File: b.toy\n*** Move to: c.toy\n@@\n-use one\n+use eins\n*** End Patch';
  const session = await start([call('read', { path: 'b.toy' }), call('apply_patch', { patch }), done], {
    dialect: 'gpt',
  });
  await session.turn('Move it.');
  expect((await session.receipt()).codeErrors.errors).toMatchObject([{ path: 'c.toy', line: 2 }]);
});

longTest('a fork has the errors of its past, and another session in the folder is not blamed for them', async () => {
  const session = await start([step(breakOne), done, step(edit('a.toy', 'def two', 'def dos')), done]);
  await session.turn('Rename it.');
  const count = async (sessionId) => (await session.call('audit.read', { sessionId })).at(-1).codeErrors.count;
  expect(await count((await session.call('session.fork')).session.id)).toBe(1);

  const { id: sessionId } = await session.client.call('session.create', { config: session.config });
  await session.call('session.send', { sessionId, text: 'Rename the other.', delivery: 'queue' });
  await until(async () => (await session.call('audit.read', { sessionId })).at(-1)?.outcome === 'completed');
  expect([await count(sessionId), await count(session.id)]).toEqual([0, 1]);
});

longTest('a sub-agent in a worktree hears of its own errors, and its parent’s model does not', async () => {
  const delegate = call('agent', { prompt: 'Rename it.', worktree: true });
  const session = await start([delegate, step(breakOne), done, done], { root: scratchRepository(files) });
  await session.turn('Go.');
  expect(session.server.steps[2].messages.at(-1).text).toContain('b.toy:2');
  expect(session.notes()).toEqual([]);
});

longTest('a rewind brings back the errors of its branch, and a revert takes them away', async () => {
  const session = await start([step(breakOne), done, step(edit('b.toy', 'use one', 'use uno')), done]);
  await session.turn('Rename it.');
  await session.turn('Mend it.');
  await session.call('rewind.apply', { seq: session.of('user.message')[1].seq, what: 'both' });
  expect((await session.receipts()).map(({ codeErrors }) => codeErrors.count)).toEqual([1]);
  await session.call('changes.revert', { scope: { type: 'session' } });
  expect(fs.readFileSync(session.file('a.toy'), 'utf8')).toBe(files['a.toy']);
  expect((await session.receipt()).codeErrors).toBeUndefined();
});

longTest('a result that comes after the last step of the budget leaves the answer standing', async () => {
  const session = await start([step(edit('a.toy', 'def one', 'sleep 300')), done, done], {
    settings: { budget: { steps: 2 } },
    attended: false,
  });
  patience.step = 0;
  expect((await session.turn('Go.')).outcome).toBe('completed');
  expect((await session.receipt()).codeErrors.count).toBe(1);
  await session.turn('And now?');
  expect(session.notes()).toEqual([expect.stringContaining('b.toy:2')]);
});

longTest('a comment that hides a reported error raises a warning, until it is gone', async () => {
  const hide = edit('b.toy', 'use one', '// @ts-ignore use one');
  const session = await start([step(breakOne), step(hide), done, step(edit('b.toy', '// @ts-ignore ', '')), done]);
  await session.turn('Go.');
  expect((await session.receipt()).warnings).toMatchObject([
    { kind: 'silenced', standing: 'open', evidence: [{ path: 'b.toy', line: 2 }] },
  ]);
  await session.turn('Take that back.');
  expect((await session.receipts())[0].warnings).toMatchObject([{ standing: 'settled' }]);
});

longTest('an error that the user mends leaves the receipt after a restart too, and the others stay', async () => {
  const long = `use ${'long'.repeat(100)}`;
  const session = await start([step(edit('a.toy', 'def one', long)), done, call('shell', { command: 'true' }), done]);
  await session.turn('Go.');
  await session.restart();
  writeFiles(session.root, { 'b.toy': 'use old\n', 'a.toy': `warn\n${long}\n` });
  await session.turn('Go on.');
  expect((await session.receipts())[0].codeErrors.errors).toMatchObject([{ path: 'a.toy', line: 2 }]);
  expect(session.notes()).toHaveLength(1);
});

longTest('what git brings from another commit is not blamed on the agent', async () => {
  const root = scratchRepository(files);
  writeFiles(root, { 'a.toy': 'def uno\n' });
  git(root, 'commit', '-am', 'Rename it');
  git(root, 'branch', 'theirs');
  const commands = ['git reset --hard HEAD~', 'git checkout theirs && sleep 0 && touch installed'];
  const session = await start([...commands.map((command) => call('shell', { command })), done], { root, mode: 'full' });
  await session.turn('Go.');
  expect(session.of('files.changed')).toHaveLength(2);
  expect(session.of('errors.checked')).toEqual([]);
});

longTest('symbol tells one class’s method from another’s, however the name is written', async () => {
  const names = ['B.run', 'B::run', '(*B).run', 'B<T>.run(x)', 'func (b *B) run()'];
  const session = await start(
    [step(...names.map((name) => ({ name: 'symbol', args: { path: 'c.toy', name } }))), done],
    {
      files: { 'c.toy': 'class A\n use run\nclass B\n{\n use run\n', 'd.toy': 'def use\n' },
    },
  );
  await session.turn('Where is it?');
  expect(session.of('tool.finished').map(({ output }) => output.split('\n')[0])).toEqual(
    names.map((name) => `${name}, as at c.toy:5`),
  );
});

longTest('symbol finds a name without a column, and is judged like a read', async () => {
  const symbol = (args) => ({ name: 'symbol', args });
  const session = await start(
    [
      step(
        symbol({ path: 'b.toy', name: 'Module.one()', line: 1 }),
        symbol({ path: 'closed/c.toy', name: 'one' }),
        symbol({ path: 'b.toy', name: 'on' }),
        symbol({ path: 'notes.md', name: 'Notes' }),
      ),
      done,
    ],
    { files: { ...files, 'closed/c.toy': 'use one\n' }, settings: { permissions: { deny: ['read(closed/**)'] } } },
  );
  await session.turn('Where is it?');
  expect(session.of('tool.finished')).toMatchObject([
    { output: 'Module.one(), as at b.toy:2\nDefined at:\na.toy:1:def one\nReferences:\nb.toy:2:use one' },
    { status: 'denied' },
    { outcome: 'name not found' },
    { outcome: 'no answer' },
  ]);
});
