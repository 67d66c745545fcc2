import { quote } from 'shell-quote';
import type { EventOf } from '../protocol/events/events.ts';
import { projectFlag } from './project-flag.ts';

/** A command for the user to paste. `project` is given when it is not the current folder. */
export const memoryCommand = (action: string, id: string, project?: string): string =>
  `\`sightline memory ${action} ${quote([id])}${project ? projectFlag(project) : ''}\``;

/** How to answer a proposal where there is no card. */
export const howToAnswer = ({ memoryId, kept }: EventOf<'memory.proposed'>, project?: string): string =>
  kept
    ? `Undo that with ${memoryCommand('delete', memoryId, project)}.`
    : `Answer with ${memoryCommand('keep', memoryId, project)}, or \`drop\`, or in the window.`;
