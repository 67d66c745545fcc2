// Which changes are reviewed. The tab's list and the diff beside the session always show the same ones.
import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { ChangedFile, Changes, Scope } from '../../src/protocol/events/changes.ts';
import { onBranchChange, useBranch } from '../branches/branch-work.ts';
import { onSessionChange } from '../state/session.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { remember, useView } from '../state/view.ts';
import { whenFilesChange } from './refresh.ts';
import { useWarnedFiles, type WarnedFiles } from './warned-files.ts';

interface ReviewChoice {
  /**
   * It is `session`, `all`, `uncommitted`, `branch`, `turn` for the latest turn, or the number of an event in some turn.
   * It holds until the user goes to another session.
   */
  choice?: string;
  /** Selects a later page of files, since the engine compares only so many at once. */
  paths?: string[];
  /** The scope that was shown when the diff or the commit form opened, which must not change under the user. */
  held?: string;
}

const useReviewChoice = create<ReviewChoice>(() => ({}));

export const showChanges = (chosen: ReviewChoice): void => useReviewChoice.setState(chosen, true);

onSessionChange(() => showChanges({}));

/** A choice from the menu also holds for other sessions, unless it is a turn. */
export function chooseScope(choice: string): void {
  showChanges({ choice });
  if (scopeOf(choice).type !== 'turn') remember('changesScope', choice);
}

function scopeOf(choice: string): Scope {
  if (choice === 'all') return { type: 'since', seq: 0 };
  if (choice === 'session' || choice === 'turn' || choice === 'uncommitted' || choice === 'branch')
    return { type: choice };
  return { type: 'turn', seq: Number(choice) };
}

const whenGitChanges = [...whenFilesChange, onBranchChange];

export const useChangesCount = (sessionId?: string) =>
  useEngineQuery('changes.count', sessionId && { sessionId }, { refreshOn: whenFilesChange, reuse: true });

/** The scopes that make sense in this folder, apart from single turns. It is undefined until that is known. */
export function useScopes(sessionId?: string): { value: string; label: string }[] | undefined {
  const { value: branch, answered } = useBranch(sessionId, { reuse: true });
  if (!answered) return undefined;
  const { branch: name, base, defaultBranch } = branch ?? {};
  // On the default branch itself, the remote's name is what tells the two apart.
  const against = name !== defaultBranch && base?.endsWith(`/${defaultBranch}`) ? defaultBranch : base;
  return [
    sessionId && { value: 'session', label: 'Whole session' },
    sessionId && { value: 'all', label: 'With committed changes' },
    branch && { value: 'uncommitted', label: 'Uncommitted' },
    base && base !== name && { value: 'branch', label: `Branch against ${against}` },
  ].flatMap((scope) => scope || []);
}

/** The default does not depend on what has changed, so that no edit or commit swaps the list under the user. */
function useChoice(sessionId?: string): string | undefined {
  const chosen = useReviewChoice(({ choice, held }) => choice ?? held);
  const remembered = useView((view) => view.changesScope);
  const { value: branch } = useBranch(sessionId, { reuse: true });
  const scopes = useScopes(sessionId)?.map(({ value }) => value);
  if (chosen || !scopes) return chosen;
  if (remembered && scopes.includes(remembered)) return remembered;
  if (!sessionId && scopes.includes('branch') && branch?.branch !== branch?.defaultBranch) return 'branch';
  return scopes[0] ?? 'session';
}

let holders = 0;

export function useHeldChoice(sessionId?: string): void {
  const choice = useChoice(sessionId);
  useEffect(() => {
    holders++;
    useReviewChoice.setState({ held: choice });
    return () => {
      if (--holders === 0) useReviewChoice.setState({ held: undefined });
    };
  }, [choice]);
}

export interface Review {
  sessionId?: string;
  /** It is undefined until the default is known. */
  choice?: string;
  scope: Scope;
  paths?: string[];
  changes?: Changes;
  problem?: string;
  warned: WarnedFiles;
}

const noChanges: Changes = { files: [], more: [], failed: [], uncovered: [] };

export function useReview(sessionId?: string): Review {
  const choice = useChoice(sessionId);
  const paths = useReviewChoice((chosen) => chosen.paths);
  const scope = useMemo(() => scopeOf(choice ?? 'session'), [choice]);
  const isBlank = !sessionId && choice === 'session';
  const input = choice && !isBlank && { sessionId, scope, paths };
  const { value, problem } = useEngineQuery('changes.read', input, { refreshOn: whenGitChanges, reuse: true });
  const warned = useWarnedFiles(sessionId, scope);
  return { sessionId, choice, scope, paths, changes: isBlank ? noChanges : value, problem, warned };
}

export const warnedFirst = (files: ChangedFile[], warned: WarnedFiles): ChangedFile[] =>
  files.toSorted((a, b) => Number(warned.has(b.path)) - Number(warned.has(a.path)));
