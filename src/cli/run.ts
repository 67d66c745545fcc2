import { text as readAll } from 'node:stream/consumers';
import type { Client } from '../engine/client.ts';
import { Engine } from '../engine/engine.ts';
import { type LaunchOptions, parseLaunchOptions } from '../engine/launch-options.ts';
import { withOptions } from '../engine/session-config.ts';
import { findProvider } from '../models/providers.ts';
import type { Push } from '../protocol/commands/index.ts';
import { answerOf } from '../protocol/conversation.ts';
import type { EventOf, SessionEvent } from '../protocol/events.ts';
import { providerOf } from '../protocol/model-names.ts';
import { Problem } from '../protocol/problem.ts';
import { emptySessionState, foldSessionState } from '../protocol/session-state.ts';
import { sightlineHome } from '../workspace/app-paths.ts';
import { Accounts } from './account.ts';
import { plainText } from './plain-text.ts';
import { TerminalApprovals } from './terminal-approvals.ts';

const exitCodes = { completed: 0, failed: 1, interrupted: 130 };

/** `sightline run`: one turn, with narration on stderr and the answer on stdout. */
export async function run(args: string[]): Promise<number> {
  const { options, positionals } = parseLaunchOptions(args, process.cwd());
  const text = await readPrompt(positionals);
  const engine = new Engine(sightlineHome());
  try {
    return await runTurn(engine, { ...options, mode: options.mode ?? 'auto' }, text);
  } finally {
    await engine.close();
  }
}

async function readPrompt(words: string[]): Promise<string> {
  const given = words.join(' ');
  const text = given === '-' || (words.length === 0 && !process.stdin.isTTY) ? await readAll(process.stdin) : given;
  if (!text.trim()) throw new Problem('usage', 'Give a prompt, or pipe one in.');
  return text;
}

async function runTurn(engine: Engine, options: LaunchOptions, text: string): Promise<number> {
  const attended = Boolean(process.stdin.isTTY && process.stderr.isTTY) && !process.stdin.readableEnded;
  const ended = Promise.withResolvers<EventOf<'turn.ended'>>();
  const accounts = new Accounts((line) => process.stderr.write(`${plainText(line)}\n`));
  let sessionId = '';
  let answer = '';

  function hear(event: SessionEvent): void {
    if (options.json) process.stdout.write(`${plainText(JSON.stringify(event))}\n`);
    if (!options.json || attended) accounts.tell(event);
    approvals?.hear(event);
    if (event.sessionId !== sessionId) return;
    if (event.type === 'model.replied') answer = answerOf(event.parts).trim();
    if (event.type === 'turn.ended') ended.resolve(event);
  }
  function push(message: Push): void {
    if (message.channel === 'events') message.events.forEach(hear);
    if (message.channel !== 'live' || message.update.type !== 'reset') return;
    const { retry, problem } = message.update.live;
    if (retry) accounts.retrying(retry);
    if (problem) ended.reject(new Problem(problem.code, problem.message));
  }

  const client = engine.connect({ root: options.project ?? process.cwd(), options, attended, push });
  const interrupt = () => void client.call('session.interrupt', { sessionId });
  const approvals = attended ? new TerminalApprovals(client, interrupt) : undefined;
  const opened = await openSession(client, options);
  sessionId = opened.sessionId;
  if (!client.resume) opened.earlier.forEach(hear);
  await client.call('session.send', { sessionId, text, delivery: 'queue' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);

  const { outcome, problem } = await ended.promise;
  if (!options.json && outcome === 'completed' && answer) process.stdout.write(`${plainText(answer)}\n`);
  if (problem)
    console.error(`sightline: ${plainText(problem.message)}\nYour message is kept: go on with --resume ${sessionId}.`);
  return exitCodes[outcome];
}

/** Creates or resumes the session, subscribes to it, and returns the events that it had before. */
async function openSession(client: Client, options: LaunchOptions) {
  const { problem } = await client.call('settings.read', {});
  if (problem) throw new Problem(problem.code, problem.message);
  if (options.model) findProvider(providerOf(options.model));

  let sessionId = client.resume;
  if (!sessionId) {
    const { config } = await client.call('project.describe', {});
    if (!config.model) {
      throw new Problem(
        'usage',
        'No model is chosen. Pass --model PROVIDER/ID, or set a key such as ANTHROPIC_API_KEY.',
      );
    }
    sessionId = (await client.call('session.create', { config })).id;
  }
  const { events: earlier } = await client.call('session.subscribe', { sessionId, after: 0, subAgents: true });
  const { config } = earlier.reduce(foldSessionState, emptySessionState);
  if (client.resume) await client.call('session.configure', { sessionId, config: withOptions(config, options) });
  return { sessionId, earlier };
}
