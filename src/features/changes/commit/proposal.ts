// What a commit would hold, whether it comes from a session's scope or from one of git's.
import type { Committable } from '../../../protocol/events/changes.ts';
import type { FileDiff } from '../../../protocol/events/diff.ts';
import { Problem } from '../../../protocol/problem.ts';
import type { Content } from '../../../workspace/checkpoints/files.ts';
import type { Change } from '../../../workspace/worktrees/repository.ts';
import type { GitIndex } from './git-index.ts';

/** With neither, the kept parts are meant or, when none is kept, all of them. */
export interface Choice {
  /** The kept parts, as the user saw them. */
  ids?: string[];
  /** The parts that the user picked, kept or not. */
  chosen?: string[];
}

/** A change of the session's that the commit takes in. */
export interface Taken {
  path: string;
  of: number[];
  base?: Content;
  wanted?: Content;
  /** The work tree holds just what is wanted, as a plain file. */
  onDisk?: boolean;
}

export interface Prepared {
  paths: string[];
  /** The same files, from the top of the repository. */
  names: string[];
  leftOut: string[];
  taken: Taken[];
  /** What brings the user's own index in line, once the commit is made. */
  forIndex(): Promise<Change[]>;
}

export interface Proposal {
  offer: Committable;
  diffs(ids: Set<string>): Promise<FileDiff[]>;
  /** Puts these parts in `aside`, which holds HEAD. The user's `index` is only read. */
  prepare(ids: Set<string>, aside: GitIndex, index: GitIndex): Promise<Prepared>;
}

export const nothingToCommit = (why: string): Problem =>
  new Problem('commit.empty', `There is nothing to commit. ${why}`);

export const changedSinceShown = (): Problem =>
  new Problem('changes.stale', 'The files have changed since they were shown, so nothing was committed. Look again.');

export function idsChosen({ all, kept }: Committable, { ids, chosen }: Choice): Set<string> {
  const idsOf = (files: Committable['all']) => files.flatMap((file) => file.ids);
  if (ids && ids.toSorted().join() !== idsOf(kept).toSorted().join()) {
    throw new Problem('changes.stale', 'What is kept has changed since it was shown. Look at it again.');
  }
  const offered = new Set(idsOf(all));
  if (chosen?.some((id) => !offered.has(id))) throw changedSinceShown();
  const picked = chosen ?? ids ?? idsOf(kept.length > 0 ? kept : all.filter(({ restaged }) => !restaged));
  if (picked.length === 0) throw nothingToCommit(all.length > 0 ? 'Choose some changes.' : 'No file has changed.');
  return new Set(picked);
}
