// Which file the viewer shows, and which it showed before.
import { create } from 'zustand';
import { describeProblem } from '../../src/protocol/problem.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';

export interface Place {
  sessionId?: string;
  path: string;
  line?: number;
}

export interface Visit extends Place {
  id: number;
  /** The keyboard stays where it is, as it does in a list that the user is going through. */
  keepFocus?: boolean;
  /** Whether Markdown or an SVG is shown as its source. It is absent until the user has chosen. */
  asSource?: boolean;
  /** Where the reader is, for coming back. It is changed in place, since nothing is drawn from it. */
  scrolled: { line?: number; offset?: number; pixels?: number };
}

/** The last visit is on show. There are none while the viewer is closed. */
export const useViewing = create<{ visits: Visit[] }>(() => ({ visits: [] }));

const mostRecent = 20;
const mostVisits = 50;
let visitCount = 0;

/** The tree and the list of recent files know a file by its path within the folder. */
const shortPath = (path: string) => {
  const folder = useSession.getState().state.worktree?.folder ?? useProject.getState().project?.root;
  return (folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path).replace(/^(\.\/)+/, '');
};

export function viewFile(place: Place & Pick<Visit, 'keepFocus'>): void {
  const path = shortPath(place.path);
  const { visits } = useViewing.getState();
  const last = visits.at(-1);
  const isSame = last?.path === path && last.sessionId === place.sessionId;
  const kept = isSame && !place.line ? { scrolled: last.scrolled, asSource: last.asSource } : { scrolled: {} };
  const visit = { ...place, ...kept, path, id: ++visitCount };
  useViewing.setState({ visits: [...(isSame ? visits.slice(0, -1) : visits), visit].slice(-mostVisits) });
  const others = useView.getState().recentFiles?.filter((other) => other !== path) ?? [];
  remember('recentFiles', [path, ...others].slice(0, mostRecent));
}

export function changeVisit(changes: Partial<Visit>): void {
  useViewing.setState(({ visits }) => ({
    visits: visits.map((visit) => (visit === visits.at(-1) ? { ...visit, ...changes } : visit)),
  }));
}

export function goBack(): void {
  const { visits } = useViewing.getState();
  if (visits.length < 2) return;
  useViewing.setState({ visits: visits.slice(0, -1) });
  changeVisit({ keepFocus: false });
}

export const edit = ({ path, line = 1 }: Place) =>
  call('window.openInEditor', { path, line, folder: useSession.getState().state.worktree?.folder });

/** A remote file that the user's editor cannot reach is shown in the viewer. */
export function openInEditor(place: Place): void {
  const viewInstead = (error: unknown) => {
    if (describeProblem(error).code !== 'editor.remote') throw error;
    viewFile(place);
  };
  attempt(edit(place).catch(viewInstead));
}
