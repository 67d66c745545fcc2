// What a model would otherwise spend its first steps finding out: how the repository stands, and what is hidden from it.

import { type Note, standingNote } from '../../context/notes.ts';
import { filtersOff, fromNulList, gitIn } from '../../platform/git.ts';
import { isInside } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { deniedPaths } from '../../safety/policy/rules.ts';
import { listedPaths } from '../../tools/shell/blocks.ts';
import { rulesOf } from '../session/rules.ts';
import type { SessionScope } from '../session/scope.ts';

const mostRows = 20;
/** A first request does not wait longer than this for a huge repository. */
const statusMs = 2000;

async function statusOf(root: string): Promise<{ branch: string; rows: string[] }> {
  const git = gitIn(root, {}, await filtersOff(gitIn(root)));
  const status = ['status', '--porcelain', '--branch', '--no-renames', '--ignore-submodules=dirty', '-z'];
  const [branch = '', ...rows] = fromNulList(await git(status));
  return { branch: branch.slice(3), rows };
}

async function repositoryNote(root: string): Promise<Note[]> {
  if (!repositoryRoot(root)) return [];
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, statusMs, undefined).unref());
  const status = await Promise.race([statusOf(root).catch(() => undefined), late]);
  const rows = status?.rows.slice(0, mostRows).map((row) => row.replace(/\p{Cc}/gu, '?'));
  return [standingNote('repository', { ...status, rows, more: Math.max((status?.rows.length ?? 0) - mostRows, 0) })];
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
  const values = { secrets: inProject(secrets), denied: inProject(denied.read) };
  return values.secrets || values.denied || log.conversation.told.has('masked') ? [standingNote('masked', values)] : [];
}

/** These open a turn. The repository is described only once, since the model then sees its own changes. */
export async function openingNotes(scope: SessionScope): Promise<Note[]> {
  const { told } = scope.log.conversation;
  const notes = await Promise.all([
    told.has('repository') ? [] : repositoryNote(scope.workdir.root),
    maskedNote(scope),
  ]);
  return notes.flat();
}
