// The one map of what a client may ask of the engine, and what the engine pushes to it.

import type { z } from 'zod';
import type { IndexStatus } from '../code-index.ts';
import type { SessionEvent } from '../events/events.ts';
import type { Task } from '../events/tasks.ts';
import type { LinkStatus } from '../link/status.ts';
import type { BrowserOrder } from '../preview.ts';
import type { TerminalInfo } from '../terminals.ts';
import type { LiveUpdate } from '../views/live.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { auditCommands } from './audit.ts';
import { branchCommands } from './branches.ts';
import { changeCommands } from './changes.ts';
import { chatGptCommands } from './chatgpt.ts';
import { codeSearchCommands } from './code-search.ts';
import { contextCommands } from './context.ts';
import type { Command } from './define.ts';
import { deviceCommands } from './devices.ts';
import { doctorCommands } from './doctor.ts';
import { embeddingsCommands } from './embeddings.ts';
import { extensionCommands } from './extensions.ts';
import { fileCommands } from './files.ts';
import { forgeCommands } from './forges.ts';
import { heldCommands } from './held-files.ts';
import { importExportCommands } from './import-export.ts';
import { insightsCommands } from './insights.ts';
import { issueCommands } from './issues.ts';
import { languageServerCommands } from './language-servers.ts';
import { lendingCommands } from './lent-keys.ts';
import { localCommands } from './local-models.ts';
import { mcpCommands } from './mcp.ts';
import { memoryCommands } from './memory.ts';
import { networkCommands } from './network.ts';
import { permissionCommands } from './permissions.ts';
import { previewCommands } from './preview.ts';
import { projectCommands } from './project.ts';
import { providerCommands } from './providers.ts';
import { pullRequestCommands } from './pull-requests.ts';
import { searchCommands } from './search.ts';
import { sessionCommands } from './sessions.ts';
import { summaryCommands } from './summary.ts';
import { takeoverCommands } from './takeover.ts';
import { taskCommands } from './tasks.ts';
import { terminalCommands } from './terminals.ts';
import { type TunnelFrame, tunnelCommands } from './tunnels.ts';
import { webSearchCommands } from './web-search.ts';
import { worktreeCommands } from './worktrees.ts';

export const engineCommands = {
  ...sessionCommands,
  ...takeoverCommands,
  ...searchCommands,
  ...projectCommands,
  ...providerCommands,
  ...lendingCommands,
  ...chatGptCommands,
  ...webSearchCommands,
  ...embeddingsCommands,
  ...languageServerCommands,
  ...localCommands,
  ...terminalCommands,
  ...taskCommands,
  ...worktreeCommands,
  ...pullRequestCommands,
  ...forgeCommands,
  ...summaryCommands,
  ...memoryCommands,
  ...contextCommands,
  ...changeCommands,
  ...branchCommands,
  ...issueCommands,
  ...fileCommands,
  ...codeSearchCommands,
  ...auditCommands,
  ...importExportCommands,
  ...insightsCommands,
  ...permissionCommands,
  ...heldCommands,
  ...mcpCommands,
  ...extensionCommands,
  ...networkCommands,
  ...deviceCommands,
  ...doctorCommands,
  ...tunnelCommands,
  ...previewCommands,
};
export type EngineCommands = typeof engineCommands;

export type InputOf<C extends Command> = z.infer<C['input']>;
export type ResultOf<C extends Command> = C extends Command<z.ZodType, infer Result> ? Result : never;

/** A function for each command. `Caller` is what they know of the client that sent it. */
export type HandlersOf<Commands extends Record<string, Command>, Caller> = {
  [Name in keyof Commands]: (
    input: InputOf<Commands[Name]>,
    caller: Caller,
  ) => ResultOf<Commands[Name]> | Promise<ResultOf<Commands[Name]>>;
};

/** Rejects with a Problem when the failure is an expected one. */
export type Call<Commands extends Record<string, Command>> = <Name extends keyof Commands & string>(
  name: Name,
  input: InputOf<Commands[Name]>,
) => Promise<ResultOf<Commands[Name]>>;

/**
 * Streamed text carries the number of its subscription. After a reload, text of an earlier subscription may still
 * arrive. The client drops it, since the answer to the new subscription already holds it.
 */
export type Push =
  /** For subscribed sessions. The two kinds arrive in the order in which they happened. */
  | { channel: 'events'; sessionId: string; events: SessionEvent[] }
  | { channel: 'live'; sessionId: string; subscription: number; update: LiveUpdate }
  /** For subscribed sessions: a model has begun or stopped writing the summary. */
  | { channel: 'summarising'; sessionId: string }
  /** A session of the project is new, or its summary has changed. */
  | { channel: 'session'; session: SessionSummary }
  /** These sessions, of any project, are gone. */
  | { channel: 'deleted'; sessionIds: string[] }
  /** What `projects.open` returns has changed. */
  | { channel: 'projects' }
  /** What `mcp.list` and `mcp.prompts` return has changed. */
  | { channel: 'mcp' }
  /** What `embeddings.status` returns has changed. */
  | { channel: 'embeddings' }
  /** What `pull.read` and `pull.ofSessions` return may have changed. */
  | { channel: 'pulls' }
  | { channel: 'tasks'; tasks: Task[] }
  /** `share` says how much of this client's `import.run` or `local.fetch` is done, from 0 to 1. */
  | { channel: 'importing'; share: number }
  | { channel: 'downloading'; share: number }
  /** For the client that has sent `code.build`. */
  | { channel: 'indexing'; status: IndexStatus }
  | { channel: 'terminals'; terminals: TerminalInfo[] }
  /** With `reset`, the client has fallen behind and `data` draws the whole screen afresh. */
  | { channel: 'terminal-data'; terminalId: string; subscription: number; data: string; reset?: boolean }
  /** For a client that lends keys: a server has refused its token for this provider. */
  | { channel: 'token-refused'; provider: string }
  /** For the client that has sent `tunnel.open`. */
  | { channel: 'tunnel'; tunnel: number; frame: TunnelFrame }
  /** For the client that has sent `preview.offer`. */
  | { channel: 'browser'; order: BrowserOrder }
  /** Only a link over a stream pushes these two. After `resync` the client has missed pushes, and holds no subscription. */
  | { channel: 'link'; status: LinkStatus }
  | { channel: 'resync' }
  /** What the commands of this topic return has changed. */
  | {
      channel: 'stale';
      topic:
        | 'settings'
        | 'providers'
        | 'permissions'
        | 'extensions'
        | 'held'
        | 'memory'
        | 'branch'
        | 'devices'
        | 'forge'
        | 'preview';
    };
