import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { pageSize } from '../../src/protocol/views/transcript-pages.ts';
import { mock } from '../mcp/entries.js';
import { startGuardedServer } from '../mcp/guarded-server.js';
import { startNewServer } from '../mcp/new-server.js';
import { startOlderServer } from '../mcp/older-server.js';
import { isAlive, pidsIn, scratchFile } from '../mcp/rig.js';
import { bin, commandLine } from '../support/command.js';
import { call, until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { delegate } from '../support/team.js';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** An editor that picks `answers` in turn, and leaves any further request open. With `forms`, it fills those in so. */
async function startEditor({ root, env, model }, answers = [], forms = undefined) {
  const child = spawn(process.execPath, [bin, 'acp', ...model.args], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    cwd: root,
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const [updates, asked] = [[], []];
  const { agent } = acp
    .client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', ({ params }) => {
      asked.push(params);
      return answers.length > 0
        ? { outcome: { outcome: 'selected', optionId: answers.shift() } }
        : new Promise(() => {});
    })
    .onRequest('elicitation/create', ({ params }) => {
      asked.push(params);
      return { action: 'accept', content: forms.shift() };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request('initialize', {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: forms && { elicitation: { form: {} } },
  });
  const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  const said = (kind) =>
    of(`${kind}_chunk`)
      .map(({ content }) => content.text ?? '[image]')
      .join('');
  const prompt = async (sessionId, text, ...more) =>
    (await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }, ...more] })).stopReason;
  return { child, exited, agent, asked, of, said, prompt };
}

const write = (path) => call('write', { intent: `Writing ${path}.`, path, content: 'new\n' });

longTest('an editor runs a turn, answers for the whole tree, and loads the session again', async () => {
  const setup = await commandLine(
    [
      call('todo', { todos: [{ text: 'Write', status: 'active' }] }, { reasoning: 'Hmm.', text: 'Planning.' }),
      write('no.txt'),
      delegate('Helper'),
      write('child.txt'),
      { text: 'Child done.' },
      call('read', { intent: 'Checking.', path: 'child.txt' }),
      { text: 'All done.' },
    ],
    { files: { 'my notes.txt': 'linked words\n' } },
  );
  const { root, server } = setup;
  const editor = await startEditor(setup, ['reject', 'always']);
  const mcpServers = [{ name: 'docs', command: 'none', args: [], env: [] }];
  const { sessionId, modes } = await editor.agent.request('session/new', { cwd: root, mcpServers });
  expect(modes.currentModeId).toBe('ask');
  const link = { type: 'resource_link', name: 'notes', uri: `file://${root}/my%20notes.txt` };
  expect(await editor.prompt(sessionId, 'Use', link, { type: 'image', mimeType: 'image/png', data: pixel })).toBe(
    'end_turn',
  );

  expect(JSON.stringify(server.steps[0])).toMatch(/linked words/);
  expect(JSON.stringify(server.steps[0])).toContain(pixel);
  expect(editor.said('agent_thought')).toBe('Hmm.');
  expect(editor.said('agent_message')).toMatch(/^MCP server docs: none was not found[^\n]*\n*Planning\.All done\.$/);
  expect(editor.of('plan')[0].entries).toMatchObject([{ content: 'Write', status: 'in_progress' }]);
  const file = `${root}/child.txt`;
  expect(editor.asked[1].toolCall).toMatchObject({
    title: '[Helper] Writing child.txt.',
    kind: 'edit',
    locations: [{ path: file }],
  });
  expect(editor.asked[1].toolCall.content.at(-1)).toMatchObject({ type: 'diff', path: file, newText: 'new\n' });
  expect([fs.existsSync(`${root}/no.txt`), fs.existsSync(file)]).toEqual([false, true]);
  editor.child.stdin.end();
  expect((await editor.exited)[0]).toBe(0);

  const later = await startEditor(setup);
  expect((await later.agent.request('session/list', { cwd: root })).sessions).toMatchObject([{ sessionId }]);
  await expect(later.agent.request('session/load', { cwd: root, sessionId: 'x', mcpServers })).rejects.toThrow(
    /no session x/,
  );
  await later.agent.request('session/load', { cwd: root, sessionId, mcpServers: [] });
  expect(later.said('user_message')).toBe('Use @"my notes.txt"[image]');
  expect(later.said('agent_message')).toMatch(/Planning\.All done\.$/);
  expect(later.of('tool_call').map(({ kind }) => kind)).toEqual(['think', 'edit', 'think', 'read']);
});

test('questions, plans, modes, cancelling and failures reach the editor', async () => {
  const setup = await commandLine([
    call('ask_user', { question: 'Which colour?', choices: ['Red', 'Blue'] }),
    call('ask_user', { question: 'What name?' }),
    call('propose_plan', { plan: '# Paint it' }),
    write('paint.txt'),
    { fault: { status: 401 } },
  ]);
  const { agent, asked, of, said, prompt } = await startEditor(setup, ['choice-1', 'ask']);
  const { sessionId } = await agent.request('session/new', { cwd: setup.root, mcpServers: [] });
  await agent.request('session/set_mode', { sessionId, modeId: 'plan' });
  expect(await prompt(sessionId, 'Paint.')).toBe('end_turn');
  expect(said('agent_message')).toContain('What name?');

  const answered = prompt(sessionId, 'Skylark');
  await until(() => asked.length === 3);
  expect(JSON.stringify(setup.server.steps.at(-1).messages.filter(({ role }) => role === 'tool'))).toMatch(
    /Blue.*Skylark/,
  );
  expect(of('current_mode_update').map(({ currentModeId }) => currentModeId)).toEqual(['plan', 'ask']);
  await agent.notify('session/cancel', { sessionId });
  expect(await answered).toBe('cancelled');
  expect(fs.existsSync(`${setup.root}/paint.txt`)).toBe(false);
  await expect(prompt(sessionId, 'Again.')).rejects.toThrow(/key/i);
});

test('an editor is shown the pin that a call would break, and can enforce it', async () => {
  const setup = await commandLine([write('a.txt'), write('a.txt'), { text: 'Left alone.' }]);
  const { agent, asked, prompt } = await startEditor(setup, ['enforce']);
  const { sessionId } = await agent.request('session/new', { cwd: setup.root, mcpServers: [] });
  await prompt(sessionId, "Don't touch a.txt.");
  expect(asked).toHaveLength(1);
  expect(asked[0].toolCall.content[0].content.text).toContain("You said: “Don't touch a.txt.”");
  expect(asked[0].options.map(({ kind }) => kind)).toEqual(['allow_once', 'reject_always', 'reject_once']);
  expect(setup.server.steps[2].messages.at(-1).text).toContain('edit(a.txt)');
});

longTest("an editor's MCP server runs for its session alone, and ends with it", async () => {
  const env = call('mcp_call', { tool: 'mcp__own__env', arguments: { names: ['GIVEN'] } });
  const setup = await commandLine([
    call('mcp_search', {}),
    env,
    { text: 'Done.' },
    env,
    { text: 'None.' },
    call('mcp_search', {}),
    env,
    { text: 'Again.' },
  ]);
  const { agent, prompt } = await startEditor(setup, ['allow', 'allow']);
  const pids = scratchFile();
  const serverWith = (value) => {
    const { command, args } = mock({ pids });
    return [
      {
        name: 'own',
        command,
        args,
        env: [
          { name: 'ELECTRON_RUN_AS_NODE', value: '1' },
          { name: 'GIVEN', value },
        ],
      },
    ];
  };
  const cwd = setup.root;
  const lastResult = () => setup.server.steps.at(-1).messages.findLast(({ role }) => role === 'tool').text;
  const { sessionId } = await agent.request('session/new', { cwd, mcpServers: serverWith(`\${AS_IT_IS}`) });
  await prompt(sessionId, 'Look.');
  expect(lastResult()).toBe(`GIVEN=\${AS_IT_IS}`);

  await prompt((await agent.request('session/new', { cwd, mcpServers: [] })).sessionId, 'Look.');
  expect(JSON.stringify(setup.server.steps.at(-1).tools)).not.toContain('mcp_');
  expect(lastResult()).not.toContain('GIVEN=');

  await agent.request('session/resume', { cwd, sessionId, mcpServers: serverWith('anew') });
  await prompt(sessionId, 'Look again.');
  expect(lastResult()).toBe('GIVEN=anew');
  await agent.request('session/close', { sessionId });
  expect(pidsIn(pids)).toHaveLength(4);
  await until(() => !pidsIn(pids).some(isAlive));
});

longTest("a server's questions reach the editor, and a form is closed in words where it cannot be shown", async () => {
  const { url, close } = await startNewServer();
  onTestFinished(close);
  const [book, pay] = ['book', 'pay'].map((name) => call('mcp_call', { tool: `mcp__inn__${name}` }));
  const turn = [call('mcp_search', {}), book, pay, { text: 'Done.' }];
  const setup = await commandLine([...turn, ...turn]);
  const play = async (...replies) => {
    const editor = await startEditor(setup, ...replies);
    const mcpServers = [{ type: 'http', name: 'inn', url, headers: [] }];
    const { sessionId } = await editor.agent.request('session/new', { cwd: setup.root, mcpServers });
    await editor.agent.request('session/set_mode', { sessionId, modeId: 'full' });
    await editor.prompt(sessionId, 'Book.');
    const results = setup.server.steps.at(-1).messages.filter(({ role }) => role === 'tool');
    return { ...editor, results: results.slice(1).map(({ text }) => JSON.parse(text.split('\n')[0])) };
  };
  const content = { email: 'guest@example.com', seats: 4, extras: ['cake'] };
  const able = await play(['allow'], [{ ...content, seats: 40 }, content]);
  expect(able.results).toMatchObject([{ action: 'accept', content }, { action: 'accept' }]);
  expect(able.asked[0].requestedSchema.properties.seats).toMatchObject({ type: 'integer', maximum: 8 });
  expect(able.asked[1].message).toMatch(/server inn.*Seats needs a whole number, 1 to 8/s);
  expect(JSON.stringify(able.asked[2].toolCall.content)).toMatch(/server inn.*https:\/\/pay\.example/);

  const plain = await play(['reject']);
  expect(plain.results).toMatchObject([{ action: 'cancel' }, { action: 'decline' }]);
  expect(plain.said('agent_message')).toContain('This editor shows no forms');
});

longTest("an editor's SSE server gets its headers, and its question becomes a form", async () => {
  const older = await startOlderServer('/sse');
  older.go();
  const setup = await commandLine([
    call('mcp_search', {}),
    call('mcp_call', { tool: 'mcp__old__book' }),
    { text: 'Done.' },
  ]);
  const { agent, prompt } = await startEditor(setup, [], [{ email: 'guest@example.com', seats: 4 }]);
  const mcpServers = [{ type: 'sse', name: 'old', url: older.url, headers: [{ name: 'X-Team', value: 'Blue' }] }];
  await prompt((await agent.request('session/new', { cwd: setup.root, mcpServers })).sessionId, 'Book.');
  expect([older.headers['x-team'], setup.server.steps.at(-1).messages.at(-1).text]).toEqual(['Blue', 'accept']);
});

longTest("an editor's server that needs a sign-in says how to make one", async () => {
  const { url, close } = await startGuardedServer();
  onTestFinished(close);
  const setup = await commandLine([call('mcp_search', {}), { text: 'None.' }, { text: 'Done.' }]);
  const { agent, prompt, said } = await startEditor(setup);
  const mcpServers = [{ type: 'http', name: 'tracker', url, headers: [] }];
  const { sessionId } = await agent.request('session/new', { cwd: setup.root, mcpServers });
  for (const text of ['Look.', 'Again.']) await prompt(sessionId, text);
  expect(said('agent_message')).toMatch(/needs you to sign in.*Add the URL of tracker there/s);
});

longTest('a session of many pages is replayed whole and in order', async () => {
  const steps = Array.from({ length: 90 }, (_, step) =>
    call('glob', { intent: `Step ${step}.`, pattern: `${step}.txt` }),
  );
  const setup = await commandLine([...steps, { text: 'The end.' }]);
  const events = (await setup.run('--json', 'Go.')).events();
  expect(events.length).toBeGreaterThan(pageSize.events);
  const { agent, of, said } = await startEditor(setup);
  await agent.request('session/load', { cwd: setup.root, sessionId: events[0].sessionId, mcpServers: [] });
  expect(of('tool_call').map(({ title }) => title)).toEqual(steps.map((_, step) => `Step ${step}.`));
  expect(said('agent_message')).toMatch(/The end\.$/);
});

longTest('an editor that loads a run’s session is asked, and its prompt waits for a turn of its own', async () => {
  const hold = Promise.withResolvers();
  const setup = await commandLine([{ ...write('a.txt'), hold: hold.promise }, { text: 'First.' }, { text: 'Second.' }]);
  const run = setup.start('--json', '--mode', 'ask', 'Begin.');
  onTestFinished(() => run.child.kill('SIGKILL'));
  await until(() => setup.server.steps.length === 1 && run.events().length > 0);
  const [{ sessionId }] = run.events();
  const editor = await startEditor(setup, ['allow']);
  await editor.agent.request('session/load', { sessionId, cwd: setup.root, mcpServers: [] });
  const prompted = editor.prompt(sessionId, 'And this.');
  await until(() => run.stdout.includes('And this.'));
  hold.resolve();
  expect(await prompted).toBe('end_turn');
  expect(editor.said('agent_message')).toMatch(/First\..*Second\.$/s);
  expect((await run.done).events().find(({ type }) => type === 'approval.resolved')).toMatchObject({
    decision: { verdict: 'allow' },
    by: 'an editor',
  });
});

longTest('an editor hears of a proposed memory, and how to answer it', async () => {
  const setup = await commandLine([call('remember', { intent: 'Noting it.', text: 'Use pnpm.' }), { text: 'Noted.' }]);
  const { agent, prompt, said } = await startEditor(setup);
  const { sessionId } = await agent.request('session/new', { cwd: setup.root, mcpServers: [] });
  expect(await prompt(sessionId, 'Look around')).toBe('end_turn');
  expect(said('agent_message')).toMatch(/Proposed for memory: “Use pnpm\.” Answer with `sightline memory keep \S+`/);
});
