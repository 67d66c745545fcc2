// Sets the watch on protected files around a command, and words what it finds for the user and the model.
import { quote } from 'shell-quote';
import { reportProblem } from '../../platform/app-log.ts';
import { displayPath, type Folders, isInside } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Mode } from '../../protocol/events/approvals.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { type Command, type Finding, type Held, type Hold, holdOf } from './hold.ts';
import { type KnownCommits, knownCommits } from './older-commits.ts';
import { type ProtectedPaths, recentSurvey, surveyOf } from './protected-paths.ts';

export interface GuardedCommand extends Folders, Pick<Command, 'sandbox' | 'signal'> {
  sessionId: string;
  mode: Mode;
  /** Absent when there is no sandbox. */
  rules?: { open: boolean; writable: string[] };
  /** Saves a search when the protected paths were just listed. */
  guarded?: ProtectedPaths;
  /** Tells the user. It is also called after the call, for what a command does in the background. */
  warn?(text: string): void;
}

const mostSessions = 200;
/** The commits that existed when each session's latest turn began. */
const knownAtTurn = new Map<string, Promise<KnownCommits>>();
/** The findings that no model has been told yet. */
const untold = new WeakMap<Hold, Finding[]>();

/** Notes which commits exist as a turn begins. A sub-agent's turn is part of its parent's. */
export function noteKnownCommits(folders: Folders, sessionId: string, parentId?: string): Promise<KnownCommits> {
  const known =
    (parentId !== undefined && knownAtTurn.get(parentId)) ||
    surveyOf(folders.root).then(
      ({ tops }) => knownCommits(tops),
      () => knownCommits([]),
    );
  knownAtTurn.delete(sessionId);
  knownAtTurn.set(sessionId, known);
  for (const old of [...knownAtTurn.keys()].slice(0, -mostSessions)) knownAtTurn.delete(old);
  return known;
}

/** Call before a command starts or is typed into. The function that this returns gives notes for the model. */
export async function guardCommand(command: GuardedCommand): Promise<() => Promise<string[]>> {
  const { sessionId, mode, sandbox, signal, rules, guarded } = command;
  const confined = rules !== undefined && !rules.open;
  if (confined ? rules.writable.length === 0 : mode === 'full') return async () => [];
  const hold = holdOf(command);
  const notify = (finding: Finding) => {
    untold.set(hold, [...(untold.get(hold) ?? []).slice(-20), finding]);
    try {
      command.warn?.(noticeOf(finding, command));
    } catch (error) {
      // Between calls, the session may have been deleted or taken over by another process.
      reportProblem('hold', error);
    }
  };
  const known = knownAtTurn.get(sessionId);
  const survey = guarded && recentSurvey(guarded);
  const end = await hold.watch({ sandbox, confined, known, signal, survey, notify }).catch((error: Error) => {
    if (error instanceof Problem) throw error;
    throw new Problem('held.failed', `No command runs while the protected files cannot be watched: ${causeOf(error)}.`);
  });
  return async () => {
    await end();
    const finding = untold.get(hold) ?? [];
    untold.delete(hold);
    return [...new Set(finding.map((one) => noteOf(one, command)))];
  };
}

const named = (root: string, files: (string | Held)[]) =>
  listed(
    files.map((one) => displayPath(root, typeof one === 'string' ? one : one.file)),
    12,
  );

export function howToReview({ root, home }: Folders): string {
  const project = isInside(home, root) ? ` --project ${quote([root])}` : '';
  return `Accept or restore in the window, or with \`sightline held${project}\`.`;
}

export function noticeOf(finding: Finding, folders: Folders): string {
  const { root } = folders;
  if (finding.type === 'failed') {
    return `What a command did to instructions, settings or git hooks could not be dealt with, so check them: ${finding.why}`;
  }
  if (finding.type === 'set-aside') {
    const outcome = `Moved to ${finding.folder}; move back what you want to keep.`;
    return `New while a command ran, and able to make your git run code: ${named(root, finding.files)}. ${outcome}`;
  }
  const of = (reader: Held['reader']) =>
    named(
      root,
      finding.files.filter((one) => one.reader === reader),
    );
  return [
    `Changed while a command ran, and held until you have seen the diff: ${named(root, finding.files)}.`,
    of('agent') && 'Until then Sightline keeps to the earlier instructions and settings.',
    of('terminal') && `Your own terminal may run ${of('terminal')}, so look before you use it in this folder.`,
    of('git') && `Your own git may run ${of('git')}, so look before you use it here.`,
    howToReview(folders),
  ]
    .filter(Boolean)
    .join(' ');
}

export const noteOf = (finding: Finding, { root }: Folders): string =>
  prompt(
    'held',
    finding.type,
    finding.type === 'failed' ? { why: finding.why } : { files: named(root, finding.files) },
  );
