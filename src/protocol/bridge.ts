// What crosses between a window and the main process.
import type { Connecting, desktopCommands } from './commands/desktop.ts';
import type { EngineCommands, Push } from './commands/index.ts';
import type { PageState } from './commands/preview-pane.ts';
import type { PageAction } from './menus.ts';
import type { Forward } from './ports.ts';
import type { ProblemData } from './problem.ts';

export type WindowCommands = typeof desktopCommands & {
  [Name in keyof EngineCommands as EngineCommands[Name] extends { hostOnly: true }
    ? never
    : Name]: EngineCommands[Name];
};

export type WindowPush =
  | Push
  | { channel: 'menu'; action: PageAction }
  /** The page should now call `window.takeDestination`. */
  | { channel: 'destination' }
  /** What `overview.read` returns has changed. */
  | { channel: 'overview' }
  /** The pages of the preview. */
  | { channel: 'pages'; pages: PageState[] }
  | { channel: 'forwards'; forwards: Forward[] }
  | { channel: 'connecting'; connecting: Connecting };

const windowChannels: Record<Exclude<WindowPush['channel'], Push['channel']>, true> = {
  menu: true,
  destination: true,
  overview: true,
  pages: true,
  forwards: true,
  connecting: true,
};

/** Only the main process pushes in these channels, never an engine. */
export const isWindowChannel = (channel: string): boolean => Object.hasOwn(windowChannels, channel);

/** Electron keeps only the message of a thrown error, so a failure travels as a value. */
export type Answer = { result: unknown } | { problem: ProblemData };

/** All that the page can reach, as `window.sightline`. */
export interface Bridge {
  call(name: string, input: unknown): Promise<Answer>;
  listen(listener: (pushes: WindowPush[]) => void): void;
}

export const callChannel = 'sightline:call';
export const pushChannel = 'sightline:push';
