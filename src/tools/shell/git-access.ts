import type { Rights } from '../../safety/policy/actions.ts';
import type { GitCaller } from '../../safety/sandbox/git/broker.ts';
import type { Block } from './blocks.ts';
import type { Connections } from './connections.ts';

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
