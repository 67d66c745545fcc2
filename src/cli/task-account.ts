// What `sightline tasks` prints.
import type { Client } from '../engine/client.ts';
import type { Push } from '../protocol/commands/index.ts';
import type { SessionEvent } from '../protocol/events/events.ts';
import { describeFlag, hasPassed, type Task } from '../protocol/events/tasks.ts';
import { Accounts } from './account.ts';
import { plainText } from './plain-text.ts';

const outputLines = 20;

const print = (stream: NodeJS.WriteStream, line: string) => stream.write(`${plainText(line)}\n`);

/** Tells each attempt as it happens, with its task's title in front of every line. */
export class AttemptAccounts {
  readonly #client: Client;
  readonly #json?: boolean;
  /** By session. A sub-agent shares its attempt's. */
  readonly #accounts = new Map<string, Accounts>();
  /** The attempts of an earlier run, whose past is not told again. */
  readonly #earlier = new Set<string>();
  /** By attempt, the events that overtook the answer to its subscription. */
  readonly #early = new Map<string, SessionEvent[]>();

  constructor(client: Client, json?: boolean) {
    this.#client = client;
    this.#json = json;
  }

  skipEarlier(tasks: Task[]): void {
    for (const { sessionId } of tasks.flatMap(({ attempts }) => attempts)) this.#earlier.add(sessionId);
  }

  follow(tasks: Task[]): void {
    for (const { title, attempts } of tasks) {
      const attempt = attempts.at(-1);
      if (!attempt || attempt.check || this.#accounts.has(attempt.sessionId)) continue;
      const { sessionId } = attempt;
      const write = (line: string) => print(process.stderr, `[${title}] ${line}`);
      if (!this.#json) write(`Try ${attempts.length}`);
      this.#accounts.set(sessionId, new Accounts(write));
      this.#early.set(sessionId, []);
      void this.#client.call('session.subscribe', { sessionId, after: 0, subAgents: true }).then(({ events }) => {
        const all = [...(this.#earlier.has(sessionId) ? [] : events), ...(this.#early.get(sessionId) ?? [])];
        this.#early.delete(sessionId);
        for (const event of all) this.#tell(event);
      });
    }
  }

  hear(message: Push): void {
    if (message.channel === 'events') for (const event of message.events) this.#tell(event);
    if (message.channel !== 'live' || message.update.type !== 'reset') return;
    const { retry } = message.update.live;
    if (retry) this.#accounts.get(message.sessionId)?.retrying(retry);
  }

  #tell(event: SessionEvent): void {
    if (this.#early.get(event.sessionId)?.push(event)) return;
    const parent = event.type === 'session.created' && event.parent && this.#accounts.get(event.parent.sessionId);
    if (parent) this.#accounts.set(event.sessionId, parent);
    if (this.#json) print(process.stdout, JSON.stringify(event));
    else this.#accounts.get(event.sessionId)?.tell(event);
  }
}

function resultOf(task: Task): string[] {
  const { title, status, attempts, worktree, problem } = task;
  const { check, flags = [], commit } = attempts.at(-1) ?? {};
  const head = `${status.padEnd(9)} ${title}${attempts.length > 0 ? ` (try ${attempts.length})` : ''}`;
  const failure =
    status === 'failed' && check
      ? [
          `${task.check}: ${check.outcome}; the attempt is commit ${commit?.slice(0, 12)}`,
          ...check.output.split('\n').slice(-outputLines),
        ]
      : [];
  const details = hasPassed(task)
    ? [worktree.branch, ...flags.map((flag) => `! ${describeFlag(flag)}`)]
    : (problem?.message.split('\n') ?? failure);
  return [head, ...details.filter(Boolean).map((line) => `          ${line}`)];
}

export function printResults(tasks: Task[], json?: boolean): void {
  for (const task of tasks) {
    const { id: taskId, title, status, worktree, commit, attempts, problem } = task;
    const result = { taskId, title, status, branch: worktree.branch, commit, attempts, problem };
    const line = { type: 'task.ended', sessionId: attempts.at(-1)?.sessionId ?? '', seq: 0, ...result };
    print(process.stdout, json ? JSON.stringify(line) : resultOf(task).join('\n'));
  }
}
