import { parseLaunchOptions } from '../platform/launch-options.ts';
import type { Connection, EngineLink } from '../protocol/engine-link.ts';
import { answerOf } from '../protocol/events/conversation.ts';
import type { SessionEvent } from '../protocol/events/events.ts';
import { defaultTries, taskDraftSchema } from '../protocol/events/tasks.ts';
import { describeProblem, Problem } from '../protocol/problem.ts';
import { isRemote } from '../protocol/remote.ts';
import type { LiveUpdate } from '../protocol/views/live.ts';
import { withLinkThenHeld } from './held.ts';
import { clientName, isAtTerminal } from './live-session.ts';
import { openSession } from './open-session.ts';
import { receiptLines } from './print-receipt.ts';
import { TurnPrinter } from './print-turn.ts';
import { SessionFeed } from './session-feed.ts';
import { print, printError, readStandardInput } from './stdio.ts';
import { TerminalApprovals } from './terminal-approvals.ts';

interface Check {
  command: string;
  tries: number;
}

const exitCodes = { completed: 0, failed: 1, warned: 3, interrupted: 130 };

/** `sightline run`: one turn, with narration on stderr and the answer on stdout. */
export async function run(args: string[]): Promise<number> {
  const { options, positionals, values } = parseLaunchOptions(args, process.cwd(), {
    check: { type: 'string' },
    tries: { type: 'string' },
    strict: { type: 'boolean' },
  });
  const check = checkFrom(values);
  const prompt = await readPrompt(positionals);
  const root = options.project ?? process.cwd();
  const connection = {
    root,
    options: { ...options, mode: options.mode ?? 'auto' },
    attended: isAtTerminal(),
    name: clientName('run'),
  };
  return withLinkThenHeld(connection, async (link) => {
    const session = { ...(await openSession(link, prompt.text)), isResumed: Boolean(options.resume) };
    return runTurn(link, connection, session, { ...prompt, check, strict: values.strict === true });
  });
}

function checkFrom({ check: command, tries }: Record<string, unknown>): Check | undefined {
  if (command === undefined && tries === undefined) return undefined;
  if (typeof command !== 'string' || !command.trim())
    throw new Problem('usage', 'Give a command to check with: --check "npm test".');
  const parsed = taskDraftSchema.shape.tries.unwrap().safeParse(Number(tries ?? defaultTries));
  if (!parsed.success) throw new Problem('usage', `--tries ${tries}: expected a number from 1 to 20.`);
  return { command, tries: parsed.data };
}

interface Prompt {
  text: string;
  /** It came through a pipe. */
  untyped?: true;
}

export async function readPrompt(words: string[]): Promise<Prompt> {
  const given = words.join(' ');
  const isRead = given === '-' || (words.length === 0 && !process.stdin.isTTY);
  const text = isRead ? await readStandardInput() : given;
  if (!text.trim()) throw new Problem('usage', 'Give a prompt, or pipe one in.');
  return isRead && !process.stdin.isTTY ? { text, untyped: true } : { text };
}

/** Sends the message, and follows the session until it is idle. With `steers`, a running turn only gets the message. */
export async function runTurn(...turn: Parameters<typeof followTurn>): Promise<number> {
  const [link, { options }] = turn;
  return isRemote(options.project) ? endingCommands(link, () => followTurn(...turn)) : followTurn(...turn);
}

/** The agent's commands end with a local engine. A remote one stays, so those that began during `work` are stopped. */
async function endingCommands(link: EngineLink, work: () => Promise<number>): Promise<number> {
  const begun = new Set<string>();
  link.onPush((push) => {
    if (push.channel !== 'events') return;
    for (const event of push.events) if (event.type === 'terminal.opened') begun.add(event.terminalId);
  });
  const code = await work();
  const terminals = begun.size > 0 ? await link.call('terminals.list', {}) : [];
  const left = terminals.filter(({ id, state }) => begun.has(id) && state !== 'exited');
  await Promise.all(left.map(({ id: terminalId }) => link.call('terminal.stop', { terminalId })));
  return code;
}

async function followTurn(
  link: EngineLink,
  { options, attended, name }: Required<Pick<Connection, 'options' | 'attended' | 'name'>>,
  { sessionId, earlier, isResumed }: { sessionId: string; earlier: SessionEvent[]; isResumed: boolean },
  { text, untyped, check, strict, steers }: Prompt & { check?: Check; strict?: boolean; steers?: boolean },
): Promise<number> {
  const printer = new TurnPrinter(printError, { rootId: sessionId, name, project: options.project });
  let answer = '';
  let from: number | undefined;
  const stopped = Promise.withResolvers<undefined>();

  function hear(event: SessionEvent): void {
    if (options.json) print(JSON.stringify(event));
    if (!options.json || attended) printer.tell(event);
    approvals?.hear(event);
    if (event.sessionId !== sessionId) return;
    if (event.type === 'model.replied') answer = answerOf(event.parts).trim();
    // Another client's message has begun a further turn, and the answer to this command's own is still owed.
    if (event.type === 'turn.started' && isFollowedUp && answer && !options.json) print(answer);
    if (event.type === 'turn.started') from ??= event.seq;
    if (event.type === 'turn.ended') isFollowedUp = feed.state.queue.length > 0;
  }

  let isFollowedUp = false;
  const live = (update: LiveUpdate) => (options.json && update.type === 'quiet') || printer.live(update);
  const feed = new SessionFeed(link, sessionId, { event: hear, live }, isResumed ? earlier.at(-1) : undefined);
  const interrupt = () => {
    link.call('session.interrupt', { sessionId, onlyHere: true }).catch(() => {});
    stopped.resolve(undefined);
  };
  const approvals = attended ? new TerminalApprovals(link, interrupt) : undefined;
  // A turn that a dead process left open was closed as the project opened, before anyone listened.
  const recovered = earlier.filter(({ type, at }) => type === 'notice' && at >= performance.timeOrigin);
  if (isResumed && !options.json) for (const notice of recovered) printer.tell(notice);
  // One who only steers is not attached, so their turn is followed only once it is known to be theirs.
  if (!steers) await feed.catchUp();
  const before = Math.max(feed.state.seq, earlier.at(-1)?.seq ?? 0);
  const message = steers ? { delivery: 'interject' as const } : { delivery: 'queue' as const, onlyHere: true };
  const { joined } = await link.call('session.send', { sessionId, text, untyped, ...message });
  if (steers && joined) {
    printError(`Sent to ${sessionId}. The agent reads it at its next step.`);
    return exitCodes.completed;
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  if (steers) await feed.catchUp();

  async function ending(after: number) {
    await feed.idle(after);
    const { lastOutcome = 'interrupted', lastProblem, returned } = feed.state;
    for (const input of returned) if (input.text !== text) printError(`A waiting message was not sent: ${input.text}`);
    return { outcome: lastOutcome, problem: lastProblem };
  }

  let { outcome, problem } = await ending(before);
  let passed = !check;
  for (let left = check?.tries ?? 0; check && left > 0 && outcome === 'completed'; left--) {
    const result = await Promise.race([
      stopped.promise,
      link.call('session.check', { sessionId, command: check.command }),
    ]);
    if (!result) return exitCodes.interrupted;
    passed = result.passed;
    if (!passed && left === 1) printError(`${result.output}\nsightline: the check did not pass.`);
    if (passed || left === 1) break;
    await link.call('session.continue', { sessionId });
    // The check has stored events too, so the feed's own state may be idle and yet behind the new turn.
    await feed.catchUp();
    ({ outcome, problem } = await ending(0));
  }
  if (!options.json && outcome === 'completed' && answer) print(answer);
  const turns = await link.call('audit.read', { sessionId, from }).catch((error) => {
    // The turn's own result stands, unless the caller has asked for it to be held against the facts.
    if (strict && outcome === 'completed') throw error;
    printError(`sightline: there is no receipt. ${describeProblem(error).message}`);
    return [];
  });
  if (!options.json || attended) for (const turn of turns) if (turn.worked) printError(receiptLines(turn).join('\n'));
  if (problem) printError(`sightline: ${problem.message}`);
  if (problem && problem.code !== 'hook.blocked')
    console.error(`Your message is kept: go on with --resume ${sessionId}.`);
  if (outcome !== 'completed' || !passed) return exitCodes[outcome === 'completed' ? 'failed' : outcome];
  const warned = turns.some(({ warnings }) => warnings.some(({ standing }) => standing === 'open'));
  return exitCodes[strict && warned ? 'warned' : 'completed'];
}
