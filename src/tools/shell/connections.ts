import { EventEmitter } from 'node:events';
import { prompt } from '../../workspace/prompt-files.ts';
import type { ToolContext } from '../tool.ts';

/** One command's wishes to connect. Each address is asked about once, however many connections it opens. */
export class Connections extends EventEmitter<{ change: [] }> {
  /** How many questions are open. */
  asking = 0;
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #refused = new Map<string, string>();

  /** `context` is the latest call that dealt with the command. */
  constructor(public context: ToolContext) {
    super();
  }

  readonly mayConnect = (host: string, port?: number): Promise<boolean> => {
    const address = port ? `${host}:${port}` : host;
    const answer = this.#answers.get(address) ?? this.#ask(address, host, port);
    this.#answers.set(address, answer);
    return answer;
  };

  /** Says what was refused since the last time. Those addresses may then be asked about again. */
  takeRefusals(): string[] {
    const refused = [...this.#refused];
    this.#refused.clear();
    for (const [address] of refused) this.#answers.delete(address);
    return refused.map(([address, why]) => prompt('tools/shell', 'blocked.connect', { address, why }));
  }

  async #ask(address: string, host: string, port?: number): Promise<boolean> {
    this.#count(1);
    try {
      await this.context.permit({ type: 'connect', host, port });
      return true;
    } catch (error) {
      this.#refused.set(address, (error as Error).message);
      return false;
    } finally {
      this.#count(-1);
    }
  }

  #count(change: number): void {
    this.asking += change;
    this.emit('change');
  }
}
