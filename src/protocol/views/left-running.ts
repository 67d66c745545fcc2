// The fold from events to the commands that the model believes to be running.
import type { EventOf } from '../events/events.ts';

export interface LeftRunning {
  terminalId: string;
  command: string;
  /** The id of the Sightline process that runs the command. */
  pid?: number;
  /** It is set when the command has ended but the model has not been told yet. */
  ended?: EventOf<'terminal.ended'>;
}

/** The topic of the note that tells the model which commands have ended. */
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
