import { create } from 'zustand';
import type { PageState } from '../../src/protocol/commands/preview-pane.ts';
import { loopbackPort } from '../../src/protocol/ports.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { useDevice } from '../state/device.ts';

export const usePreviewedPages = create<{ pages: PageState[] }>(() => ({ pages: [] }));

onPush('pages', ({ pages }) => usePreviewedPages.setState({ pages }));

/** The pages outlive a reload of the window. */
export function loadPages(): void {
  if (useDevice.getState().offers('page.list'))
    attempt(call('page.list', {}).then((pages) => usePreviewedPages.setState({ pages })));
}

export const pageOf = (
  sessionId: string | undefined,
  { pages } = usePreviewedPages.getState(),
): PageState | undefined => pages.find((page) => page.sessionId === sessionId);

export const usePage = (sessionId: string | undefined) => usePreviewedPages((state) => pageOf(sessionId, state));

/** Makes an address of what the user has typed, which may be a port, a path on the page's server, or a bare host. */
export function addressFrom(typed: string, current?: string): string {
  const text = typed.trim();
  if (/^:?\d+(\/|$)/.test(text)) return `http://localhost:${text.replace(':', '')}`;
  if (text.startsWith('/')) return URL.parse(text, current)?.href ?? text;
  if (/^[a-z][\w+.-]*:(?!\d)/i.test(text)) return text;
  const isNear = loopbackPort(`http://${text}`) !== undefined || /^[^/]*:\d/.test(text);
  return `${isNear ? 'http' : 'https'}://${text}`;
}
