import { EventEmitter } from 'node:events';
import { prompt } from '../../platform/prompt-files.ts';
import type { Action, Rights } from '../../safety/policy/actions.ts';
import type { GitCaller } from '../../safety/sandbox/git/broker.ts';
import type { ToolContext } from '../tool.ts';
import type { Block } from './blocks.ts';

/** One command's requests to reach out of its sandbox. Each is asked about once, however often it comes up. */
export class Connections extends EventEmitter<{ change: [] }> {
  asking = 0;
  readonly #answers = new Map<string, Promise<string | undefined>>();
  readonly #refused = new Map<string, { address: string; why: string }>();

  /** `context` is the latest call that dealt with the command. */
  constructor(public context: ToolContext) {
    super();
  }

  readonly mayConnect = async (host: string, port?: number): Promise<boolean> => {
    const action = { type: 'connect', host, port } as const;
    const why = await this.ask(action);
    if (why !== undefined) this.#refused.set(JSON.stringify(action), { address: port ? `${host}:${port}` : host, why });
    return why === undefined;
  };

  /** Resolves to the refusal's text for the model, or to undefined if the action is allowed. */
  ask(action: Action): Promise<string | undefined> {
    const key = JSON.stringify(action);
    const answer = this.#answers.get(key) ?? this.#put(action);
    this.#answers.set(key, answer);
    return answer;
  }

  /** Says which connections were refused since the last time. Those addresses may then be asked about again. */
  takeRefusals(): Block[] {
    const refused = [...this.#refused];
    this.#refused.clear();
    for (const [key] of refused) this.#answers.delete(key);
    return refused.map(([, values]) => ({
      note: prompt('tools/shell', 'blocked.connect', values),
      notice: `The sandbox blocked a connection to ${values.address}.`,
    }));
  }

  async #put(action: Action): Promise<string | undefined> {
    this.#count(1);
    try {
      await this.context.permit(action);
      return undefined;
    } catch (error) {
      return (error as Error).message;
    } finally {
      this.#count(-1);
    }
  }

  #count(change: number): void {
    this.asking += change;
    this.emit('change');
  }
}

/** What one command's git asks of the engine, and what it was refused. */
export class GitAccess implements GitCaller {
  readonly #refusals: string[] = [];

  constructor(
    readonly command: string,
    private readonly rights: Rights,
    private readonly connections: Connections,
  ) {}

  permit: GitCaller['permit'] = async ({ known, ...request }) => {
    const covered = known && this.rights.credentials?.includes(request.use) === true;
    const refusal = await this.connections.ask({ type: 'credentials', ...request, command: this.command, covered });
    if (refusal === undefined) return;
    this.refused(refusal);
    throw new Error(refusal);
  };

  refused(text: string): void {
    if (!this.#refusals.includes(text) && this.#refusals.length < 5) this.#refusals.push(text);
  }

  /** Refusals already in the output get no note. The user's notice quotes none, since the sandbox could forge them. */
  takeRefusals(output: string): Block[] {
    const refusals = this.#refusals.splice(0);
    const notes = refusals.filter((text) => !output.includes(text)).map((text) => ({ note: `[${text}]` }));
    return refusals.length > 0 ? [...notes, { notice: "The sandbox stopped git. The command's output says why." }] : [];
  }
}
