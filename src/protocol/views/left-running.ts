// The fold from events to the commands that the model believes to be running.
import type { EventOf } from '../events/events.ts';

export interface LeftRunning {
  terminalId: string;
  command: string;
  /** Of the Sightline process that has it. */
  pid?: number;
  /** It has ended since, and the model has yet to hear. */
  ended?: EventOf<'terminal.ended'>;
}

/** The topic of the note that tells the model of all that have ended. */
export const commandsEnded = 'commands-ended';

export function afterResult(
  commands: LeftRunning[],
  { terminal }: EventOf<'tool.finished'>,
  origin: Pick<LeftRunning, 'command' | 'pid'>,
): LeftRunning[] {
  if (!terminal) return commands;
  const others = commands.filter(({ terminalId }) => terminalId !== terminal.id);
  if (!terminal.live) return others;
  return others.length < commands.length ? commands : [...commands, { terminalId: terminal.id, ...origin }];
}

export const afterEnd = (commands: LeftRunning[], ended: EventOf<'terminal.ended'>): LeftRunning[] =>
  commands.map((one) => (one.terminalId === ended.terminalId ? { ...one, ended } : one));
