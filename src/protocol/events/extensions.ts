// What a user's set-up holds, as the Extensions screen and the transcript show it.
import { z } from 'zod';

export type ExtensionKind = 'instructions' | 'skill' | 'command' | 'agent' | 'hook' | 'permissions';

export interface Extension {
  /** What its switch is stored under. */
  id: string;
  kind: ExtensionKind;
  name: string;
  /** Relative inside the project. */
  file: string;
  /** The agent whose place it was found in. */
  owner: string;
  scope: 'user' | 'project';
  state: 'on' | 'off' | 'untrusted' | 'broken' | 'unused';
  description?: string;
  /** Why it is not on, or which part of it is left out. */
  problem?: string;
  /** The file's rules or hooks cannot be read, so no turn starts unless it is switched off. */
  stopsTurns?: boolean;
  /** This guard misses calls that it was meant to check. The user is warned unless it is switched off. */
  idleGuard?: boolean;
  /** Estimated: in every request, and once it is used. */
  tokens?: { always: number; onUse: number };
}

export interface SlashCommand {
  name: string;
  description: string;
  /** What to type after the name. */
  usage?: string;
}

export const hookResultSchema = z.object({
  status: z.enum(['ok', 'blocked', 'failed']),
  /** The fact shown beside the hook: "blocked", "added context", "exit 1". */
  outcome: z.string(),
  /** Its reason, its message or what it printed. */
  output: z.string(),
  durationMs: z.number(),
});
