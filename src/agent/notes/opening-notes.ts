// What a model is told as a turn begins: how the repository stands, which files are masked, and which are held.

import { type Note, standingNote } from '../../context/notes.ts';
import { fromNulList, gitIn, line, readingGit } from '../../platform/git.ts';
import { isInside } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { findHeld } from '../../safety/held-files/accept-or-restore.ts';
import { noteKnownCommits, noteOf, noticeOf } from '../../safety/held-files/guard.ts';
import { type Finding, holdOf } from '../../safety/held-files/hold.ts';
import { inheritHolds } from '../../safety/held-files/inherit.ts';
import { deniedPaths } from '../../safety/policy/rules.ts';
import { listedPaths } from '../../tools/shell/blocks.ts';
import { rulesOf } from '../session/rules.ts';
import type { SessionScope, TurnScope } from '../session/scope.ts';

const mostRows = 20;
/** A first request does not wait longer than this for a huge repository. */
const statusMs = 2000;

async function statusOf(root: string): Promise<{ branch: string; rows: string[] }> {
  const git = await readingGit(root);
  const status = ['status', '--porcelain', '--branch', '--no-renames', '--ignore-submodules=dirty', '-z'];
  const [branch = '', ...rows] = fromNulList(await git(status));
  return { branch: branch.slice(3), rows };
}

async function repositoryNote(root: string): Promise<Note> {
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, statusMs, undefined).unref());
  const status = await Promise.race([statusOf(root).catch(() => undefined), late]);
  const rows = status?.rows.slice(0, mostRows).map((row) => row.replace(/\p{Cc}/gu, '?'));
  return standingNote('repository', { ...status, rows, more: Math.max((status?.rows.length ?? 0) - mostRows, 0) });
}

/** It cannot be had before the first commit. */
async function headNote(root: string): Promise<Note | undefined> {
  const asking = gitIn(root, {}, {}, statusMs / 1000)(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  const [commit, ref] = (await line(asking).catch(() => '')).split('\n');
  return commit
    ? standingNote('head', { commit: commit.slice(0, 10), branch: ref?.split('refs/heads/')[1] })
    : undefined;
}

/** The repository is described once. After that the model hears only that another branch or commit is checked out. */
async function gitNotes({ log, workdir: { root } }: SessionScope): Promise<Note[]> {
  if (!repositoryRoot(root)) return [];
  const { told } = log.conversation;
  const [head, first] = await Promise.all([headNote(root), !told.has('repository') && repositoryNote(root)]);
  // The description's value stands for where git was then.
  if (first) return [{ ...first, value: head?.value ?? first.value }];
  return head && head.value !== (told.get('head') ?? told.get('repository')) ? [head] : [];
}

async function maskedNote(scope: SessionScope): Promise<Note[]> {
  const { workdir, log } = scope;
  const { root } = workdir;
  const [secrets, denied] = await Promise.all([workdir.secrets.paths(), deniedPaths(rulesOf(scope), root)]);
  const inProject = (files: string[]) =>
    listedPaths(
      files.filter((file) => isInside(repositoryRoot(root) ?? root, file)),
      root,
      mostRows,
    );
  const values = {
    secrets: inProject(secrets),
    denied: inProject(denied.read),
    inContainer: await workdir.sandbox.isContainer(),
  };
  return values.secrets || values.denied || log.conversation.told.has('masked') ? [standingNote('masked', values)] : [];
}

export async function openingNotes(scope: SessionScope): Promise<Note[]> {
  return (await Promise.all([gitNotes(scope), maskedNote(scope)])).flat();
}

/** Tells the user and the model which protected files are held, including any that a crash left unchecked. */
export async function reviewHeldFiles(scope: TurnScope): Promise<void> {
  const { log, workdir, parent } = scope;
  const tell = (news: Finding) => news.type !== 'held' && scope.warnOnce(noticeOf(news, workdir));
  const review = () => holdOf(workdir).withListener(tell, () => findHeld(workdir.home, [workdir.root, log.project]));
  let files = await review();
  const known = noteKnownCommits(workdir, log.id, parent?.log.id);
  if (workdir.root !== log.project) {
    const from = parent && { root: parent.workdir.root, known };
    await inheritHolds(holdOf(workdir), { project: log.project, parent: from });
    files = await review();
  }
  if (files.length === 0) return;
  const news = { type: 'held', files } as const;
  if (!parent) scope.warnOnce(noticeOf(news, workdir));
  const note: Note = { type: 'note.added', topic: 'held', text: prompt('notes', '', { text: noteOf(news, workdir) }) };
  log.append(note);
}
