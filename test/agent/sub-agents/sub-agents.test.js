import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SessionLog } from '../../../src/agent/session/session-log.ts';
import { Ledger } from '../../../src/ledger/ledger.ts';
import { commandLine } from '../../support/command.js';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { wholeText } from '../../support/long-session.js';
import { writeFiles } from '../../support/scratch.js';
import { delegate, team, together } from '../../support/team.js';

const done = { text: 'All done.' };
const never = { text: 'Working on it', hold: new Promise(() => {}) };
const write = (path) => call('write', { path, content: 'x' });
const allow = { verdict: 'allow' };

const tree = (session) => session.client.call('sessions.list', { limit: 10 });
const named = (session, title) => until(async () => (await tree(session)).find((summary) => summary.title === title));
const requestsOf = (session, brief) =>
  session.server.steps.filter((step) =>
    step.messages.some(({ role, text }) => role === 'user' && text.startsWith(brief)),
  );
const waiting = (session) => until(async () => (await session.client.call('approvals.list', {}))[0]);

function answer(session, { approval: { sessionId, approvalId } }, decision) {
  return session.call('approval.resolve', { sessionId, approvalId, decision });
}

test('children run at once, get the brief, pins and instructions, and report their answer and files', async () => {
  const bothAsked = Promise.withResolvers();
  const script = team({
    'Split it': [{ ...together(delegate('Job A\nWrite a.txt'), delegate('Job B')), text: 'Private musings.' }, done],
    'Job A': [{ ...call('shell', { command: 'touch a.txt' }), hold: bothAsked.promise }, { text: 'A is written.' }],
    'Job B': [() => bothAsked.resolve() ?? { text: 'B needs nothing.' }],
  });
  const session = await startSession(script, { files: { 'AGENTS.md': 'Indent with tabs.' } });
  await session.turn('Split it. Never touch vendor/.');
  const sent = wholeText(requestsOf(session, 'Job A')[0]);
  expect(sent).toMatch(/You are a sub-agent[\s\S]*Indent with tabs\.[\s\S]*<pin>Never touch vendor\/\.<\/pin>/);
  expect(sent).not.toMatch(/Private musings|Split it/);
  expect(session.lastSent('tool')).toEqual([
    expect.stringMatching(/\(Job A\) has finished\.\n\nA is written\.\n\nFiles it changed:\na\.txt$/),
    expect.stringMatching(/B needs nothing\.\n\nIt changed no files\.$/),
  ]);
  expect(await tree(session)).toMatchObject([
    { id: session.id },
    { title: 'Job A', parentId: session.id, steps: 2 },
    { title: 'Job B' },
  ]);
  const [row] = await session.client.call('insights.read', { scope: 'session', sessionId: session.id });
  expect(row).toMatchObject({ requests: 5, calls: 3, mainCalls: 2 });
});

test('a child on another model gets its own dialect, and a follow-up finds its context', async () => {
  const followUp = (request) => delegate('And now?', { id: wholeText(request).match(/Sub-agent (\w+)/)[1] });
  const script = team({
    'Ask around': [delegate('Job A', { model: 'compatible/qwen3-coder' }), followUp, done],
    'Job A': [{ text: 'First.' }, { text: 'Second.' }],
  });
  const session = await startSession(script);
  await session.turn('Ask around');
  const [first, second] = requestsOf(session, 'Job A');
  expect(first.body.model).toBe('qwen3-coder');
  expect(first.system).not.toBe(session.server.steps[0].system);
  expect(wholeText(second)).toMatch(/First\.\nAnd now\?$/);
  expect(session.lastSent('tool').at(-1)).toContain('Second.');
});

test('the turn waits for a child in the background, and wakes for an interjection meanwhile', async () => {
  const finish = Promise.withResolvers();
  const script = team({
    Start: [delegate('Job A', { background: true }), { text: 'Waiting.' }, { text: 'Noted.' }, done],
    'Job A': [{ text: 'Found it.', hold: finish.promise }],
  });
  const session = await startSession(script);
  await session.send('Start');
  await until(() => session.of('model.replied').length === 2);
  await session.send('Hurry', 'interject');
  await until(() => session.of('model.replied').length === 3);
  finish.resolve();
  await session.idle();
  expect(session.of('turn.ended')).toHaveLength(1);
  expect(session.lastSent('user').at(-1)).toContain('Found it.');
});

test("a child's failure, an unknown kind and an unknown provider are results", async () => {
  const script = team({
    Start: [
      together(delegate('Job A'), delegate('Job B', { kind: 'wizard' }), delegate('Job C', { model: 'acme/x' })),
      done,
    ],
    'Job A': [{ fault: { status: 403, message: 'Not in this region' } }],
  });
  const session = await startSession(script);
  expect(await session.turn('Start')).toMatchObject({ outcome: 'completed' });
  expect(session.lastSent('tool')).toEqual([
    expect.stringMatching(/failed: .*Not in this region/),
    expect.stringContaining('explore, general, review'),
    expect.stringContaining('could not start'),
  ]);
});

test('depth and number are limited', async () => {
  const script = team({ Start: [together(delegate('Job A'), delegate('Job B')), done], 'Job A': [done] });
  const session = await startSession(script, { settings: { agents: { depth: 1, running: 1 } } });
  await session.turn('Start');
  expect(requestsOf(session, 'Job A')[0].tools).not.toContain('agent');
  expect(session.lastSent('tool')[1]).toContain('which is the limit');
});

test("a user's kind is offered and used, and a broken one is named", async () => {
  const session = await startSession(
    team({ Start: [delegate('Job A', { kind: 'Docs' }), done], 'Job A': [write('a.txt'), done] }),
  );
  writeFiles(session.root, {
    '.sightline/agents/docs.md':
      '\ufeff---\r\ndescription: Use it when: docs are stale\r\nreadOnly: true\r\n---\r\nMind the commas.\r\n',
    '.sightline/agents/broken.md': '---\ndescription: Fine\nreadOnly: [\n---\n',
  });
  await session.turn('Start');
  expect(wholeText(session.server.steps[0])).toContain('docs: Use it when: docs are stale (read-only)');
  expect(wholeText(requestsOf(session, 'Job A')[0])).toContain('Mind the commas.');
  expect(session.of('notice')[0].text).toMatch(/broken\.md, line \d/);
  expect(fs.existsSync(session.file('a.txt'))).toBe(false);
});

describe('a child never has more rights than its parent', () => {
  const attempts = [
    write('a.txt'),
    call('shell', { command: 'echo x > b.txt' }),
    call('shell', { command: 'bash make.sh' }),
    done,
  ];
  const files = { 'make.sh': 'touch c.txt' };

  test('in plan mode, even if it is told to change mode', async () => {
    const begin = Promise.withResolvers();
    const session = await startSession(
      team({
        Start: [delegate('Job A'), done],
        'Job A': [{ ...attempts[0], hold: begin.promise }, ...attempts.slice(1)],
      }),
      { mode: 'plan', files },
    );
    await session.send('Start');
    const child = await named(session, 'Job A');
    await session.call('session.configure', { sessionId: child.id, config: { ...session.config, mode: 'full' } });
    begin.resolve();
    await session.idle();
    expect(fs.readdirSync(session.root)).toEqual(['make.sh']);
  });

  test('below a read-only kind, in full mode', async () => {
    const script = team({
      Start: [delegate('Job A', { kind: 'explore' }), done],
      'Job A': [delegate('Job B'), done],
      'Job B': attempts,
    });
    const session = await startSession(script, { mode: 'full', files });
    await session.turn('Start');
    expect(requestsOf(session, 'Job B')).toHaveLength(4);
    expect(fs.readdirSync(session.root)).toEqual(['make.sh']);
  });

  test("under the parent's enforced pin", async () => {
    const session = await startSession(
      team({ Start: [done, delegate('Job A'), done], 'Job A': [write('a.txt'), done] }),
    );
    await session.turn('Start. Never write text files.');
    await session.call('pin.enforce', { text: 'Never write text files.', rules: ['edit(*.txt)'] });
    await session.turn('Go on');
    expect(requestsOf(session, 'Job A')[1].messages.at(-1).text).toContain('edit(*.txt)');
  });
});

describe("a grandchild's approval", () => {
  const nested = (replies) =>
    team({ Start: [delegate('Job A'), done], 'Job A': [delegate('Job B'), done], 'Job B': replies });

  test('waits in one queue, naming who asks, and its rejection is told to the parent', async () => {
    const session = await startSession(nested([write('a.txt'), done]), { mode: 'ask' });
    await session.send('Start');
    const asked = await waiting(session);
    expect(asked.path.map(({ title }) => title)).toEqual(['Start', 'Job A', 'Job B']);
    await answer(session, asked, { verdict: 'reject', reason: 'Wrong file' });
    await session.idle();
    expect(requestsOf(session, 'Job B')[1].messages.at(-1).text).toContain('Wrong file');
    expect(requestsOf(session, 'Job A')[1].messages.at(-1).text).toMatch(/stepped into .*Job B.* saying: Wrong file/);
    const timeline = await session.call('session.timeline');
    expect(timeline.map(({ depth }) => depth)).toEqual([0, 1, 2]);
    expect(timeline[2].spans.map(({ kind }) => kind)).toEqual(['working', 'waiting', 'working']);
  });

  test('granted for the session holds in the whole tree', async () => {
    const touch = call('shell', { command: 'touch made' });
    const session = await startSession(team({ Start: [delegate('Job A'), touch, done], 'Job A': [touch, done] }), {
      mode: 'ask',
    });
    await session.send('Start');
    const asked = await waiting(session);
    await answer(session, asked, { ...allow, remember: { scope: 'session', rules: asked.approval.request.rules } });
    await session.idle();
    expect(session.of('approval.requested')).toEqual([]);
  });

  test('is settled when the root is stopped, with the whole tree', async () => {
    const session = await startSession(nested([write('a.txt')]), { mode: 'ask' });
    await session.send('Start');
    await waiting(session);
    await session.call('session.interrupt');
    expect((await tree(session)).map(({ status }) => status)).toEqual(['idle', 'idle', 'idle']);
    expect(await session.client.call('approvals.list', {})).toEqual([]);
  });
});

test('the user steps in to interject and to stop, and the parent is told', async () => {
  const read = Promise.withResolvers();
  const script = team({
    Start: [together(delegate('Job A'), delegate('Job B')), done],
    'Job A': [{ text: 'Looking.', hold: read.promise }, done],
    'Job B': [never],
  });
  const session = await startSession(script);
  await session.send('Start');
  await until(() => session.server.steps.length === 3);
  await session.call('session.send', {
    sessionId: (await named(session, 'Job A')).id,
    text: 'Try the cache',
    delivery: 'interject',
  });
  await session.call('session.interrupt', { sessionId: (await named(session, 'Job B')).id });
  read.resolve();
  expect(await session.idle()).toMatchObject({ outcome: 'completed' });
  expect(requestsOf(session, 'Job A')[1].messages.at(-1).text).toBe('Try the cache');
  expect(session.lastSent('tool')[1]).toContain('was stopped');
  expect(session.lastSent('user').join()).toContain('(Job A) and wrote to it: Try the cache');
  expect(session.lastSent('user').join()).toContain('(Job B) and stopped it');
});

test.each(['queue', 'interject'])(
  "a reply to the user's message (%s) does not replace the report",
  async (delivery) => {
    const sent = Promise.withResolvers();
    const script = team({
      Start: [delegate('Job A'), done],
      'Job A': [write('a.txt'), { text: 'The cause is a race.', hold: sent.promise }, { text: 'You are welcome.' }],
    });
    const session = await startSession(script);
    await session.send('Start');
    await until(() => session.server.steps.length === 3);
    await session.call('session.send', { sessionId: (await named(session, 'Job A')).id, text: 'Thanks', delivery });
    sent.resolve();
    await session.idle();
    expect(session.lastSent('tool')[0]).toMatch(
      /The cause is a race\.\n\nThe user then wrote to it: Thanks\nIt replied: You are welcome\.\n\nFiles it changed:\na\.txt$/,
    );
  },
);

test('a stopped child that the user redirects reports to its parent, in that turn or the next, also after a restart', async () => {
  const redirected = Promise.withResolvers();
  const script = team({
    Start: [delegate('Job A'), { text: 'It was stopped.', hold: redirected.promise }, done, done],
    'Job A': [never, write('b.txt'), { text: 'B is written.' }, { text: 'C needs nothing.' }],
  });
  const session = await startSession(script);
  await session.send('Start');
  await until(() => session.server.steps.length === 2);
  const { id: sessionId } = await named(session, 'Job A');
  await session.call('session.interrupt', { sessionId });
  await until(() => session.server.steps.length === 3);
  await session.call('session.send', { sessionId, text: 'Do B instead', delivery: 'queue' });
  redirected.resolve();
  await session.idle();
  expect(session.lastSent('user').join()).toMatch(/has finished.*It replied: B is written\..*b\.txt/s);

  await session.restart();
  await session.call('session.send', { sessionId, text: 'And C?', delivery: 'queue' });
  await until(() => session.of('notice').some(({ text }) => text.includes('reported again')));
  expect(session.of('agent.finished').at(-1)).toMatchObject({
    outcome: 'completed',
    followUps: [{ answer: 'B is written.' }, { message: 'And C?' }],
    files: ['b.txt'],
  });
  await session.turn('Go on');
  expect(session.lastSent('user').join()).toContain('It replied: C needs nothing.');
});

longTest("`run` tells a sub-agent's work, and prints only the root's answer", async () => {
  const script = () => team({ Start: [delegate('Job A'), done], 'Job A': [write('a.txt'), { text: 'Written.' }] });
  const plain = await (await commandLine(script())).run('Start');
  expect(plain.stdout).toBe('All done.\n');
  expect(plain.stderr).toMatch(/^ {2}\[Job A\] ○ .*a\.txt/m);
  const events = (await (await commandLine(script())).run('--json', 'Start')).events();
  expect(events.filter(({ type }) => type === 'tool.called').map(({ tool }) => tool)).toEqual(['agent', 'write']);
  expect(new Set(events.map(({ sessionId }) => sessionId)).size).toBe(2);
});

longTest('a crash in a child leaves the whole tree usable', async () => {
  const { start, run, server } = await commandLine(team({ Start: [delegate('Job A'), done], 'Job A': [never] }));
  const first = start('Start');
  await until(() => server.steps.length === 2);
  first.child.kill('SIGKILL');
  await first.done;
  expect(await run('--resume', 'last', 'Still there?')).toMatchObject({ code: 0, stdout: 'All done.\n' });
  expect(server.refusals).toEqual([]);
});

test('a session is deleted with its tree, but not while it runs, and no other process brings it back', async () => {
  const session = await startSession(team({ Start: [delegate('Job A'), done], 'Job A': [never] }));
  await session.send('Start');
  const child = await named(session, 'Job A');
  await expect(session.call('session.delete')).rejects.toThrow('Stop it first');
  await session.call('session.interrupt');
  await expect(session.call('session.delete', { sessionId: child.id })).rejects.toThrow('that started it');

  const elsewhere = new SessionLog(new Ledger(session.home), session.root, session.id);
  await session.call('session.delete');
  expect(() => elsewhere.append({ type: 'session.titled', title: 'Back' })).toThrow('it has been deleted');
  expect(await tree(session)).toEqual([]);
  expect(new Ledger(session.home).events(child.id)).toEqual([]);
});

test('a constraint stated inside a child is pinned at the root, and reaches a later sibling', async () => {
  const script = team({
    Start: [delegate('Job A'), delegate('Job B'), done],
    'Job A': [write('a.txt'), done],
    'Job B': [done],
  });
  const session = await startSession(script, { mode: 'ask' });
  await session.send('Start');
  await answer(session, await waiting(session), { verdict: 'reject', reason: 'Never touch vendor/.' });
  await session.idle();
  expect((await session.call('summary.read')).pins).toMatchObject([{ text: 'Never touch vendor/.' }]);
  expect(wholeText(requestsOf(session, 'Job B')[0])).toContain('<pin>Never touch vendor/.</pin>');
});
