// What is typed into the search of the Files tab. It stays while the user is in another tab.

import { flushSync } from 'react-dom';
import { create } from 'zustand';
import { showPanel } from '../app/outer-panes.ts';
import { leaveOtherAgents } from '../other-agents/auditing.ts';
import { selectedQuery } from '../search/finding.ts';

export interface Search {
  query: string;
  glob: string;
  matchCase: boolean;
  wholeWord: boolean;
  regex: boolean;
}

export const useSearching = create<Search>(() => ({
  query: '',
  glob: '',
  matchCase: false,
  wholeWord: false,
  regex: false,
}));

export const searchBoxId = 'files-search';

/** Text that is selected on one line becomes the query. */
export function searchInFiles(): void {
  flushSync(() => {
    useSearching.setState(selectedQuery() ?? {});
    leaveOtherAgents();
    showPanel('files');
  });
  // The tab mounts its content a commit after it is chosen.
  requestAnimationFrame(() => document.querySelector<HTMLInputElement>(`#${searchBoxId}`)?.select());
}
