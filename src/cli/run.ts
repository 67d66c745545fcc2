import type { Client } from '../engine/client.ts';
import { Engine } from '../engine/engine.ts';
import { withOptions } from '../features/sessions/session-config.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { type LaunchOptions, parseLaunchOptions } from '../platform/launch-options.ts';
import type { Push } from '../protocol/commands/index.ts';
import { answerOf } from '../protocol/events/conversation.ts';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import { defaultTries, taskDraftSchema } from '../protocol/events/tasks.ts';
import { Problem } from '../protocol/problem.ts';
import { Accounts } from './account.ts';
import { tellOfHeld } from './held.ts';
import { plainText } from './plain-text.ts';
import { readStandardInput } from './standard-input.ts';
import { expectUsableSettings, newConfig } from './starting.ts';
import { TerminalApprovals } from './terminal-approvals.ts';

interface Check {
  command: string;
  tries: number;
}

const exitCodes = { completed: 0, failed: 1, interrupted: 130 };

/** `sightline run`: one turn, with narration on stderr and the answer on stdout. */
export async function run(args: string[]): Promise<number> {
  const { options, positionals, values } = parseLaunchOptions(args, process.cwd(), {
    check: { type: 'string' },
    tries: { type: 'string' },
  });
  const check = checkFrom(values);
  const text = await readPrompt(positionals);
  const engine = new Engine(sightlineHome());
  try {
    return await runTurn(engine, { ...options, mode: options.mode ?? 'auto' }, text, check);
  } finally {
    await engine.close();
    tellOfHeld(options.project ?? process.cwd());
  }
}

function checkFrom({ check: command, tries }: Record<string, unknown>): Check | undefined {
  if (command === undefined && tries === undefined) return undefined;
  if (typeof command !== 'string' || !command.trim())
    throw new Problem('usage', 'Give a command to check with: --check "npm test".');
  const parsed = taskDraftSchema.shape.tries.unwrap().safeParse(Number(tries ?? defaultTries));
  if (!parsed.success) throw new Problem('usage', `--tries ${tries}: expected a number from 1 to 20.`);
  return { command, tries: parsed.data };
}

async function readPrompt(words: string[]): Promise<string> {
  const given = words.join(' ');
  const text = given === '-' || (words.length === 0 && !process.stdin.isTTY) ? await readStandardInput() : given;
  if (!text.trim()) throw new Problem('usage', 'Give a prompt, or pipe one in.');
  return text;
}

async function runTurn(engine: Engine, options: LaunchOptions, text: string, check?: Check): Promise<number> {
  const attended = Boolean(process.stdin.isTTY && process.stderr.isTTY) && !process.stdin.readableEnded;
  let ended = Promise.withResolvers<EventOf<'turn.ended'>>();
  const accounts = new Accounts((line) => process.stderr.write(`${plainText(line)}\n`));
  let sessionId = '';
  let answer = '';
  const stopped = Promise.withResolvers<undefined>();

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
    if (message.channel !== 'live') return;
    if (message.update.type === 'quiet' && message.update.since && !options.json) accounts.silent(message.update.since);
    if (message.update.type !== 'reset') return;
    const { retry, problem } = message.update.live;
    if (retry) accounts.retrying(retry);
    if (problem) ended.reject(new Problem(problem.code, problem.message));
  }

  const client = engine.connect({ root: options.project ?? process.cwd(), options, attended, push });
  const interrupt = () => {
    void client.call('session.interrupt', { sessionId, onlyHere: true });
    stopped.resolve(undefined);
  };
  const approvals = attended ? new TerminalApprovals(client, interrupt) : undefined;
  const opened = await openSession(client, options, text);
  sessionId = opened.sessionId;
  if (!client.resume) opened.earlier.forEach(hear);
  // A turn that a dead process left open was closed as the project opened, before anyone listened.
  const recovered = opened.earlier.filter(({ type, at }) => type === 'notice' && at >= performance.timeOrigin);
  if (client.resume && !options.json) for (const notice of recovered) accounts.tell(notice);
  await client.call('session.send', { sessionId, text, delivery: 'queue' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);

  let { outcome, problem } = await ended.promise;
  let passed = !check;
  for (let left = check?.tries ?? 0; check && left > 0 && outcome === 'completed'; left--) {
    const result = await Promise.race([
      stopped.promise,
      client.call('session.check', { sessionId, command: check.command }),
    ]);
    if (!result) return exitCodes.interrupted;
    passed = result.passed;
    if (!passed && left === 1) console.error(plainText(`${result.output}\nsightline: the check did not pass.`));
    if (passed || left === 1) break;
    ended = Promise.withResolvers();
    await client.call('session.continue', { sessionId });
    ({ outcome, problem } = await ended.promise);
  }
  if (!options.json && outcome === 'completed' && answer) process.stdout.write(`${plainText(answer)}\n`);
  if (problem) console.error(`sightline: ${plainText(problem.message)}`);
  if (problem && problem.code !== 'hook.blocked')
    console.error(`Your message is kept: go on with --resume ${sessionId}.`);
  return exitCodes[outcome === 'completed' && !passed ? 'failed' : outcome];
}

/** Creates or resumes the session, subscribes to it, and returns the last events that it had before. */
export async function openSession(client: Client, options: LaunchOptions, first = '') {
  await expectUsableSettings(client, options);
  const sessionId = client.resume ?? (await createSession(client, first));
  const { state } = await client.call('session.subscribe', { sessionId, subAgents: true });
  const { events: earlier } = await client.call('session.page', { sessionId });
  if (client.resume) await client.call('session.configure', { sessionId, config: withOptions(state.config, options) });
  return { sessionId, earlier };
}

async function createSession(client: Client, text: string): Promise<string> {
  const config = await newConfig(client);
  await client.call('message.check', { config, text });
  return (await client.call('session.create', { config })).id;
}
