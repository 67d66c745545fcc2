// Whether the sidebar and the side panel are on show.
import { unfold, useBeside } from '../beside/beside.ts';
import { mediaQueryHook } from '../controls/media-query.ts';
import { remember, useView } from '../state/view.ts';

const useRoom = mediaQueryHook(matchMedia('(min-width: 1200px)'));

export function useSidebarOpen(): boolean {
  const folded = useBeside(({ folded }) => folded.includes('sidebar'));
  return useView((view) => !view.sidebarHidden) && !folded;
}

/** Until the user decides, the pane is open when there is room for it. */
export function useSidePanelOpen(): boolean {
  const folded = useBeside(({ folded }) => folded.includes('side-panel'));
  const hasRoom = useRoom();
  return (useView((view) => view.sidePanelOpen) ?? hasRoom) && !folded;
}

export function setSidebarOpen(open: boolean): void {
  if (open) unfold('sidebar');
  remember('sidebarHidden', !open);
}

export function setSidePanelOpen(open: boolean): void {
  if (open) unfold('side-panel');
  remember('sidePanelOpen', open);
}

export function showPanel(id: string): void {
  remember('sidePanelTab', id);
  setSidePanelOpen(true);
}
