import { expect, test } from 'vitest';
import { call, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { writeFiles } from '../../support/scratch.js';
import { edit, lines, shell, start, treeOf } from './rig.js';

async function twoTurns() {
  const s = await start({ files: { a: lines(30), b: 'b\n' } });
  const first = await s.does(edit('a', 'line 5', 'five'));
  const todo = call('todo', { todos: [{ text: 'Later', status: 'pending' }] });
  const second = await s.does(edit('a', 'five', 'FIVE'), shell('rm b'), todo);
  const rewind = (what, seq = second, rest = {}) => s.call('rewind.apply', { seq, what, confirmed: true, ...rest });
  const nextRequest = () => s.does().then(() => s.lastSent().join('\n'));
  return { s, first, second, rewind, nextRequest };
}

test("rewinding both spares the user's edits and pins, and can be undone", async () => {
  const { s, second, rewind, nextRequest } = await twoTurns();
  s.save('a', 'line 20', 'mine');
  writeFiles(s.root, { own: 'x' });
  await s.call('pin.add', { text: 'Tabs please' });
  const [before, { todos }] = [treeOf(s.root), s.state];
  expect(todos).toHaveLength(1);
  expect(await s.call('rewind.preview', { seq: second })).toMatchObject({
    text: 'Request 2',
    messages: 1,
    files: [
      { path: 'a', by: 'tool', effect: 'change' },
      { path: 'b', by: 'command', effect: 'restore' },
    ],
  });
  const { seq, text } = await rewind('both');
  expect([text, s.state.todos]).toEqual(['Request 2', []]);
  expect(['a', 'b', 'own'].map(s.text)).toEqual([
    lines(30).replace('line 5', 'five').replace('line 20', 'mine'),
    'b\n',
    'x',
  ]);
  expect(s.of('pin.set').map((pin) => pin.text)).toEqual(['Tabs please', 'Tabs please']);
  expect(await nextRequest()).not.toContain('Request 2');

  await s.call('rewind.undo', { seq });
  expect([treeOf(s.root), s.state.todos]).toEqual([before, todos]);
  const request = await nextRequest();
  expect(request).toContain('Request 2');
  expect(request).not.toMatch(/Request 3|reverted|rewound/);
});

test('rewinding the conversation leaves the files, and the model is told how they stand', async () => {
  const { s, rewind, nextRequest } = await twoTurns();
  const before = treeOf(s.root);
  await rewind('conversation');
  expect(treeOf(s.root)).toEqual(before);
  expect(await nextRequest()).toContain('- a: changed\n- b: deleted');
});

test('rewinding the files, one turn and then another, leaves the conversation', async () => {
  const { s, first, rewind, nextRequest } = await twoTurns();
  await rewind('files');
  await rewind('files', first);
  expect(s.text('a')).toBe(lines(30));
  expect(await nextRequest()).toMatch(/Request 2.*- a: some or all of your changes were reverted/s);
});

test("a sub-agent's changes are rewound with its parent's turn", async () => {
  const s = await start({ files: { a: 'a\n' } });
  const seq = await s.does(call('agent', { prompt: 'Edit a' }), edit('a', 'a', 'b'), { text: 'Edited.' });
  expect((await s.changes()).files).toMatchObject([{ path: 'a', callIds: [s.of('agent.started')[0].callId] }]);
  await s.call('rewind.apply', { seq, what: 'both' });
  expect(s.text('a')).toBe('a\n');
});

test('a conflict stops the whole rewind', async () => {
  const { s, second, rewind } = await twoTurns();
  s.save('a', 'FIVE', 'mine');
  expect((await s.call('rewind.preview', { seq: second })).files[0].effect).toBe('conflict');
  await expect(rewind('both')).rejects.toMatchObject({ code: 'changes.conflict' });
  expect(s.of('session.rewound')).toEqual([]);
});

test('a running turn refuses a rewind, or is interrupted first', async () => {
  const { s, second, rewind } = await twoTurns();
  s.server.add(...shell('echo x > c; echo ready; sleep 30'));
  await s.send('Go on');
  await until(() => treeOf(s.root).c);
  await expect(rewind('both')).rejects.toMatchObject({ code: 'rewind.running' });
  await rewind('both', second, { interrupt: true });
  expect(Object.keys(treeOf(s.root))).toEqual(['a', 'b']);
});

longTest('a fork from any event can go on, and its copied usage is not counted', async () => {
  const { s, second } = await twoTurns();
  const insights = () => s.call('insights.read', { scope: 'project' });
  const [before, source, events] = [await insights(), s.id, s.events];
  expect((await s.call('session.fork', { seq: second })).draft.text).toBe('Request 2');
  const forks = [];
  for (const { seq } of events) forks.push((await s.call('session.fork', { seq })).session.id);
  expect(await insights()).toEqual(before);

  for (const id of forks) {
    s.id = id;
    s.events = (await s.call('session.subscribe', { after: 0 })).events;
    expect([s.of('session.forked')[0].from, s.state.usage.output]).toEqual([source, 0]);
    await s.does();
    expect(s.state.lastOutcome).toBe('completed');
  }
  for (const { seq } of s.of('model.replied')) expect((await s.call('context.request', { seq })).verified).toBe(true);
});

test('a rewind that waited for another does not bring back what that one took away', async () => {
  const { s, first, second, rewind, nextRequest } = await twoTurns();
  const [, late] = await Promise.allSettled([rewind('conversation', first), rewind('conversation', second)]);
  expect(late.reason?.message).toContain('not in the conversation');
  expect(await nextRequest()).not.toContain(s.of('user.message')[0].text);
});
