import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { bin, commandLine } from '../support/command.js';
import { call, until } from '../support/engine.js';
import { delegate } from '../support/team.js';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** An editor that picks `answers` in turn, and leaves any further request open. */
async function startEditor({ root, env, model }, answers = []) {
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
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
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

test('an editor runs a turn, answers for the whole tree, and loads the session again', async () => {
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
  expect(editor.said('agent_message')).toMatch(/MCP servers \(docs\)[^\n]*\n*Planning\.All done\.$/);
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
