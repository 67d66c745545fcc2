// All that a window, the command line or an editor knows of the engine. Only plain, serialisable data crosses a link.
import type { Call, EngineCommands, Push } from './commands/index.ts';
import type { Mode } from './events/approvals.ts';
import type { Effort } from './events/models.ts';

export interface EngineLink {
  call: Call<EngineCommands>;
  /** Returns the function that stops listening. */
  onPush(listener: (push: Push) => void): () => void;
  /** Ends the link's subscriptions. Turns and shell commands go on, so that reloading a window is safe. */
  close(): void;
}

/** What a client states as it connects. */
export interface Connection {
  /** The folder of the project to open. A link without one can use only the commands that need no project. */
  root?: string;
  options?: LaunchOptions;
  /** Whether someone is there to answer approvals. */
  attended?: boolean;
}

/** The command line's options, as `sightline --help` describes them. */
export interface LaunchOptions {
  project?: string;
  model?: string;
  baseUrl?: string;
  mode?: Mode;
  effort?: Effort;
  dialect?: string;
  contextWindow?: number;
  resume?: string;
  trust?: boolean;
  json?: boolean;
}
