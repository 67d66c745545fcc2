// The files that the user has marked as viewed. A mark is for one version of a diff, so it lapses with the next edit.
import { useMemo } from 'react';
import type { ChangedFile } from '../../src/protocol/events/changes.ts';
import { remember, useView } from '../state/view.ts';

const mostRemembered = 2000;

const markOf = ({ path, version }: ChangedFile) => `${version} ${path}`;

/** Returns the function that says whether a file is viewed. */
export function useViewed(): (file: ChangedFile) => boolean {
  const stored = useView((view) => view.viewedFiles);
  return useMemo(() => {
    const marks = new Set(stored);
    return (file) => marks.has(markOf(file));
  }, [stored]);
}

export function setViewed(file: ChangedFile, viewed: boolean): void {
  const others = useView.getState().viewedFiles?.filter((mark) => mark !== markOf(file)) ?? [];
  remember('viewedFiles', viewed ? [...others, markOf(file)].slice(-mostRemembered) : others);
}
