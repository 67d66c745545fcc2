// Commands that end after their call has returned: the ledger is told at once, and the model at its next step.

import { note } from '../../context/notes.ts';
import { isAlive } from '../../platform/shell-programs.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { outcomeOf, type TerminalInfo } from '../../protocol/terminals.ts';
import { commandsEnded } from '../../protocol/views/left-running.ts';
import type { SessionScope } from '../session/scope.ts';
import type { SessionLog } from '../session/session-log.ts';

const longestCommand = 80;

const unsettled = ({ state }: SessionLog) => state.leftRunning.filter(({ ended }) => !ended);

function endOf(terminal: TerminalInfo): EventBody {
  const { id: terminalId, exitCode, stoppedBy } = terminal;
  const how = stoppedBy ? { byUser: stoppedBy === 'user' } : { exitCode };
  return { type: 'terminal.ended', terminalId, outcome: outcomeOf(terminal), ...how };
}

/** Stores the end of each of this process's commands that the ledger still has as running. */
export function recordEndedCommands({ log, workdir }: SessionScope): void {
  const ids = unsettled(log).map(({ terminalId }) => terminalId);
  if (ids.length === 0) return;
  log.append(
    ...workdir.terminals.list().flatMap((one) => (one.state === 'exited' && ids.includes(one.id) ? endOf(one) : [])),
  );
}

const livesElsewhere = (pid?: number) => pid !== undefined && pid !== process.pid && isAlive(pid);

/** It runs before each step. A command has also ended if the process that started it has. */
export function tellOfEndedCommands(scope: SessionScope): void {
  const { log, workdir } = scope;
  recordEndedCommands(scope);
  const own = workdir.terminals.commandsOf(log.id).map(({ id }) => id);
  const gone = unsettled(log).flatMap(({ terminalId, pid }) =>
    own.includes(terminalId) || livesElsewhere(pid) ? [] : terminalId,
  );
  log.append(
    ...gone.map((terminalId): EventBody => ({ type: 'terminal.ended', terminalId, outcome: 'no longer running' })),
  );
  const commands = log.state.leftRunning.flatMap(({ terminalId: id, command, ended }) => {
    if (!ended) return [];
    const shown = command.slice(0, longestCommand).toWellFormed();
    return {
      id,
      command: shown,
      outcome: ended.outcome,
      byUser: ended.byUser,
      kept: own.includes(id),
      gone: gone.includes(id),
    };
  });
  if (commands.length > 0) log.append(note(commandsEnded, { commands }));
}
