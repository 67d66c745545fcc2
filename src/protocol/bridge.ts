// What crosses between a window and the main process.
import type { desktopCommands } from './commands/desktop.ts';
import type { EngineCommands, Push } from './commands/index.ts';
import type { ProblemData } from './problem.ts';

export type WindowCommands = EngineCommands & typeof desktopCommands;

export type MenuAction =
  | 'new-session'
  | 'next-session'
  | 'previous-session'
  | 'parent-session'
  | 'next-sibling'
  | 'previous-sibling'
  | 'inbox'
  | 'import'
  | 'pin-selection'
  | 'settings'
  | 'focus-composer'
  | 'toggle-sidebar'
  | 'toggle-side-panel'
  | 'toggle-terminal'
  | 'new-shell'
  | 'detail-narration'
  | 'detail-actions'
  | 'detail-everything';

export type WindowPush = Push | { channel: 'menu'; action: MenuAction } | { channel: 'reveal'; sessionId: string };

/** Electron keeps only the message of a thrown error, so a failure travels as a value. */
export type Answer = { result: unknown } | { problem: ProblemData };

/** All that the page can reach, as `window.sightline`. */
export interface Bridge {
  call(name: string, input: unknown): Promise<Answer>;
  listen(listener: (pushes: WindowPush[]) => void): void;
}

export const callChannel = 'sightline:call';
export const pushChannel = 'sightline:push';
