// Runs one of a receipt's checks for the user, with no model.
import type { Session } from '../../agent/session/session.ts';
import { shellQuoted } from '../../platform/shell-programs.ts';
import { defaultCheckSeconds } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Project } from '../projects/project.ts';

/** The command is taken from the session's own record, so a page can run nothing else in this way. */
export async function runAgain(
  project: Project,
  session: Session,
  { seq, command }: { seq: number; command: string },
  signal: AbortSignal,
): Promise<void> {
  const turns = await session.auditor.read({ from: seq, through: seq });
  const check = turns.flatMap(({ checks }) => checks).find((one) => one.seq === seq && one.command === command);
  if (!check) throw new Problem('check.gone', 'That check is no longer in the conversation.');
  if (session.busy || session.runsElsewhere())
    throw new Problem('check.busy', 'A turn is running. Run the check once it has ended.');
  const { directory } = check;
  const line = directory ? `cd ${shellQuoted(directory)} && ${command}` : command;
  const { output, exitCode } = await project.worktrees.runCheck(session, line, defaultCheckSeconds, signal);
  session.log.append({ type: 'check.ran', of: seq, command, directory, output, exitCode });
}
