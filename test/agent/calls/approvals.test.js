import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';

const files = { 'a.txt': 'one\n' };
const read = call('read', { path: 'a.txt' });
const edit = (to) => call('edit', { path: 'a.txt', old_string: 'one', new_string: to });
const allow = { verdict: 'allow' };
const statuses = (session) => session.of('tool.finished').map((result) => result.status);

test("a rejection's reason becomes the call's result, and the turn goes on", async () => {
  const session = await startSession([read, edit('two'), edit('three'), { text: 'Done.' }], { files, mode: 'ask' });
  await session.send('Change it');
  const request = await session.decide({ verdict: 'reject', reason: 'Make it <three> & {{more}}' });
  expect(request.diffs[0].hunks[0].lines).toEqual(['-one', '+two']);
  await session.decide(allow);
  expect(await session.idle()).toMatchObject({ outcome: 'completed' });
  expect(session.lastSent('tool')[1]).toContain('Make it <three> & {{more}}');
  expect(fs.readFileSync(session.file('a.txt'), 'utf8')).toBe('three\n');
});

test('a patch sent through the shell is reviewed as an edit, on a dialect without apply_patch too', async () => {
  const command = "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.txt\n-one\n+two\n*** End Patch\nEOF";
  const session = await startSession([read, call('shell', { command }), { text: 'Done.' }], { files, mode: 'ask' });
  await session.send('Change it');
  expect(await session.decide(allow)).toMatchObject({ kind: 'edit', diffs: [{ path: 'a.txt', added: 1 }] });
  await session.idle();
  expect(fs.readFileSync(session.file('a.txt'), 'utf8')).toBe('two\n');
});

test('a change by the user while the approval is open is not overwritten', async () => {
  const session = await startSession([read, edit('two'), { text: 'Oh.' }], { files, mode: 'ask' });
  await session.send('Change it');
  await session.approval();
  fs.writeFileSync(session.file('a.txt'), 'one, by hand\n');
  await session.decide(allow);
  await session.idle();
  expect(statuses(session)).toEqual(['ok', 'error']);
  expect(fs.readFileSync(session.file('a.txt'), 'utf8')).toBe('one, by hand\n');
});

test('an interrupt settles the approval, which can then no longer be answered', async () => {
  const session = await startSession([read, edit('two')], { files, mode: 'ask' });
  await session.send('Change it');
  const { approvalId } = await session.approval();
  await session.call('session.interrupt');
  expect(session.state).toMatchObject({ approvals: [], openCalls: [] });
  await expect(session.call('approval.resolve', { approvalId, decision: allow })).rejects.toThrow('no longer waiting');
  expect(fs.readFileSync(session.file('a.txt'), 'utf8')).toBe('one\n');
});

test('another session can write while one waits for the user', async () => {
  const session = await startSession(
    [read, edit('two'), call('write', { path: 'b.txt', content: 'b' }), { text: 'Ok.' }],
    { files, mode: 'ask' },
  );
  await session.send('Change it');
  await session.approval();
  const other = await session.client.call('session.create', { config: { ...session.config, mode: 'auto' } });
  await session.call('session.send', { sessionId: other.id, text: 'Write', delivery: 'queue' });
  await until(() => fs.existsSync(session.file('b.txt')));
  expect(session.state.approvals).toHaveLength(1);
});

test('a mode switched mid-turn applies to the next call', async () => {
  const write = (path) => call('write', { path, content: 'x' });
  const session = await startSession([write('1'), write('2'), { text: 'Ok.' }], { mode: 'ask' });
  await session.send('Go');
  await session.approval();
  await session.configure({ mode: 'auto' });
  await session.decide(allow);
  await session.idle();
  expect(session.of('approval.requested')).toHaveLength(1);
  expect(session.lastSent('user').at(-1)).toContain('Auto mode is on');
});

test.each(['session', 'project'])('a rule granted for the %s holds after a restart', async (scope) => {
  const touch = [call('shell', { command: 'touch made' }), { text: 'Ok.' }];
  const session = await startSession([...touch, ...touch], { mode: 'ask' });
  await session.send('Go');
  const { request } = await session.approval();
  await expect(session.decide({ ...allow, remember: { scope, rules: ['shell(touch'] } })).rejects.toThrow('not a rule');
  await session.decide({ ...allow, remember: { scope, rules: request.rules } });
  await session.idle();
  await session.restart();
  await session.turn('Again');
  expect(session.of('approval.requested')).toHaveLength(1);
  expect(statuses(session)).toEqual(['ok', 'ok']);
});

test('plan mode changes nothing until the plan, as edited, is approved', async () => {
  const script = [read, edit('two'), call('propose_plan', { plan: 'Make it two' }), edit('three'), { text: 'Done.' }];
  const session = await startSession(script, { files, mode: 'plan' });
  await session.send('Plan it');
  expect(await session.decide({ ...allow, text: 'Make it three', mode: 'auto' })).toMatchObject({ kind: 'plan' });
  await session.idle();
  expect(statuses(session)).toEqual(['ok', 'denied', 'ok', 'ok']);
  expect(session.lastSent('tool')[2]).toContain('Make it three');
  expect(session.state.config.mode).toBe('auto');
});

describe('a model that repeats itself', () => {
  test('is paused at the third identical call, in full mode too', async () => {
    const session = await startSession([read, read, read, { text: 'Sorry.' }], { files, mode: 'full' });
    await session.send('Go');
    expect(await session.decide({ verdict: 'reject', reason: 'You have it already' })).toMatchObject({
      kind: 'repeat',
    });
    await session.idle();
    expect(statuses(session)).toEqual(['ok', 'ok', 'rejected']);
    expect(session.lastSent('tool').at(-1)).toContain('You have it already');
  });

  test('is paused within one step', async () => {
    const session = await startSession([{ calls: [...read.calls, ...read.calls, ...read.calls] }], { files });
    await session.send('Go');
    expect((await session.approval()).request.kind).toBe('repeat');
  });

  test('with nobody to ask, is refused once and then stopped', async () => {
    const session = await startSession(() => read, { files, attended: false });
    expect(await session.turn('Go')).toMatchObject({ outcome: 'failed', problem: { code: 'turn.repeating' } });
    expect(statuses(session)).toEqual(['ok', 'ok', 'rejected', 'rejected']);
  });
});

describe('a budget', () => {
  const endless = () => {
    let step = 0;
    return () => call('glob', { pattern: `*${step++}` }, { usage: { input: 10, output: 10_000 } });
  };

  test('of steps pauses each time it is used up', async () => {
    const session = await startSession(endless(), { settings: { budget: { steps: 2 } } });
    await session.send('Go');
    expect(await session.decide(allow)).toMatchObject({ kind: 'budget' });
    await session.decide({ verdict: 'reject', reason: '' });
    await session.idle();
    expect(session.server.steps).toHaveLength(4);
  });

  test('of money stops a turn that nobody watches', async () => {
    const session = await startSession(endless(), {
      wire: 'messages',
      attended: false,
      settings: { budget: { cost: 0.01 } },
    });
    expect(await session.turn('Go')).toMatchObject({ outcome: 'failed', problem: { code: 'turn.budget' } });
    expect(session.server.steps).toHaveLength(1);
  });
});
