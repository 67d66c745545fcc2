import type { LaunchOptions } from '../platform/launch-options.ts';
import type { Command } from '../protocol/commands/define.ts';
import type { HandlersOf, Push } from '../protocol/commands/index.ts';
import type { Project } from './projects/project.ts';
import type { Stores } from './projects/workdirs.ts';

export interface Subscription {
  detach(): void;
  ack?(length: number): void;
}

/** What a command's handler knows of the client that sent it. */
export interface Caller extends Stores {
  /** Throws a Problem in a window that has none. */
  readonly project: Project;
  readonly projectIfAny?: Project;
  /** All that are open in this process, by root. */
  projects: ReadonlyMap<string, Project>;
  options: LaunchOptions;
  attended: boolean;
  /** By session or terminal id. All are detached when the client closes. */
  subscriptions: Map<string, Subscription>;
  push(message: Push): void;
  /** Pushes to every client. */
  broadcast(message: Push): void;
}

export type Handlers<Commands extends Record<string, Command>> = HandlersOf<Commands, Caller>;

let subscriptionCount = 0;

export const nextSubscription = (): number => ++subscriptionCount;

/** Replaces or, with no subscription given, ends the one that the caller holds under this id. */
export function subscribe({ subscriptions }: Caller, id: string, subscription?: Subscription): void {
  subscriptions.get(id)?.detach();
  if (subscription) subscriptions.set(id, subscription);
  else subscriptions.delete(id);
}
