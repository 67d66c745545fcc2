// Runs the user's own git, with their settings, hooks and credentials, so that they can watch it, answer it and stop it.
import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Workdir } from '../../agent/session/workdir.ts';
import { type Ask, serveAskpass } from '../../platform/askpass.ts';
import { watchedGit } from '../../platform/git.ts';
import { needRepository } from '../../platform/repository.ts';
import type { BranchOperation } from '../../protocol/commands/branches.ts';
import { Problem } from '../../protocol/problem.ts';
import { expectGitFilesSeen, guardedRepository } from '../../safety/held-files/unseen-code.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import type { Caller } from '../caller.ts';

export type GitCaller = Pick<Caller, 'project' | 'broadcast' | 'attended'>;

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** The end of all that was printed, fit to be shown. */
  said: string;
}

/** In characters. */
const [longestKept, longestShown] = [50_000, 2000];
/** A shorter answer would be found in ordinary words. */
const shortestSecret = 4;
const progressLine = /^(remote: )?([A-Z][\w ]+: +\d+(%|, done|$)|Total \d+ |Delta compression )/;

const running = new WeakMap<Workdir, Operation>();

export const operationIn = (workdir: Workdir): Operation | undefined => running.get(workdir);

export function repositoryOf(workdir: Workdir): Repository {
  needRepository(workdir.root, 'branch.no-repository');
  return guardedRepository(workdir);
}

export class Operation {
  readonly repository: Repository;
  readonly #stop = new AbortController();
  readonly #typed: string[] = [];
  #output = '';
  #asking?: { question: NonNullable<BranchOperation['question']>; settle(answer?: string): void };

  constructor(
    readonly kind: BranchOperation['kind'],
    readonly workdir: Workdir,
    readonly caller: GitCaller,
  ) {
    this.repository = repositoryOf(workdir);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get view(): BranchOperation {
    // A line that is still being written may end in half of a secret.
    const lines = this.#fitToShow(this.#output)
      .split(/[\r\n]/)
      .slice(0, -1);
    const progress = lines.findLast((text) => text.trim())?.slice(0, 200);
    return { kind: this.kind, progress, question: this.#asking?.question };
  }

  readonly cancel = (): void => this.#stop.abort(new Problem('branch.cancelled', `The ${this.kind} was cancelled.`));

  answer(id: string, answer: string): void {
    if (this.#asking?.question.id !== id) throw new Problem('branch.answered', 'git no longer waits for this answer.');
    if (answer.length >= shortestSecret && !/^Username/.test(this.#asking.question.text)) this.#typed.push(answer);
    this.#asking.settle(answer);
  }

  /** A failure of git's own is a result. It throws when it is cancelled, or git could run a file that is held. */
  async git(...args: string[]): Promise<GitResult> {
    const { workdir, caller, signal } = this;
    await expectGitFilesSeen(workdir, caller.project.root);
    await workdir.secrets.redactor();
    const login = await workdir.environment();
    const askpass = await serveAskpass(this.#ask, this.cancel);
    // Failures are told apart by git's English words.
    const env = { ...login, ...askpass.env, LANGUAGE: 'en', GIT_EDITOR: ':' };
    this.#output = '';
    const { ok, stdout } = await watchedGit({ cwd: this.repository.top, env, signal }, args, (text) => {
      this.#output += text;
      if (this.#output.length > longestKept) this.#output = this.#output.slice(-longestKept / 2).replace(/^\S*/, '');
    }).finally(askpass.close);
    if (!ok) signal.throwIfAborted();
    const lines = this.#fitToShow(this.#output).split(/[\r\n]+/);
    const said = lines.filter((text) => !progressLine.test(text) && !text.startsWith('hint:')).join('\n');
    return { ok, stdout, said: said.trim().slice(-longestShown) };
  }

  readonly #ask: Ask = async (prompt, closed) => {
    if (!this.caller.attended) {
      const why = `git asked "${this.#fitToShow(prompt.text)}", and nobody is there to answer.`;
      this.#stop.abort(new Problem('branch.login', `${why} Set up a credential helper or an ssh agent.`));
      return undefined;
    }
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const asking = { question: { ...prompt, text: this.#fitToShow(prompt.text), id: randomUUID() }, settle: resolve };
    closed.addEventListener('abort', () => resolve(undefined));
    this.#asking = asking;
    announce(this.caller);
    return promise.finally(() => {
      if (this.#asking === asking) this.#asking = undefined;
      announce(this.caller);
    });
  };

  /** An address loses its name and its query with its password, since a token may stand in either. */
  #fitToShow(text: string): string {
    const plain = stripVTControlCharacters(text).replace(/:\/\/(?:\S*@)?([^\s?']*)(?:\?[^\s']*)?/g, '://$1');
    const redacted = this.workdir.secrets.knownRedactor()(plain);
    return this.#typed.reduce((rest, secret) => rest.replaceAll(secret, '***'), redacted);
  }
}

const announce = ({ broadcast }: GitCaller) => broadcast({ channel: 'stale', topic: 'branch' });

export async function operate<Result>(
  caller: GitCaller,
  sessionId: string | undefined,
  kind: BranchOperation['kind'],
  work: (operation: Operation) => Promise<Result>,
): Promise<Result> {
  const workdir = caller.project.workdirOf(sessionId);
  const other = running.get(workdir);
  if (other)
    throw new Problem('branch.busy', `A ${other.kind} is under way in this folder. Wait for it, or cancel it.`);
  const operation = new Operation(kind, workdir, caller);
  running.set(workdir, operation);
  announce(caller);
  caller.project.once('close', operation.cancel);
  try {
    return await work(operation);
  } finally {
    caller.project.off('close', operation.cancel);
    running.delete(workdir);
    announce(caller);
  }
}
