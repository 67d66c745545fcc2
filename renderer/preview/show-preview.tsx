import { lazy, Suspense } from 'react';
import { showBeside, useBeside } from '../beside/beside.ts';
import { isNarrow } from '../narrow/screen.ts';
import { call } from '../state/bridge.ts';
import { useCentre } from '../state/centre.ts';
import { useSession } from '../state/session.ts';
import { pageOf, usePages } from './pages.ts';

const PreviewPane = lazy(async () => ({ default: (await import('./preview-pane.tsx')).PreviewPane }));

/** The sessions whose page has been on show. It comes into view by itself only once, so one that is closed stays so. */
const shown = new Set<string | undefined>();

export function showPreview(sessionId: string | undefined): void {
  shown.add(sessionId);
  showBeside(
    'preview',
    <Suspense>
      <PreviewPane sessionId={sessionId} />
    </Suspense>,
  );
}

export async function openInPreview(sessionId: string | undefined, url: string): Promise<void> {
  showPreview(sessionId);
  await call('page.open', { sessionId, url });
}

usePages.subscribe((state) => {
  const { id } = useSession.getState();
  if (shown.has(id) || !pageOf(id, state)?.driven) return;
  if (!useBeside.getState().kind && useCentre.getState().shows === 'session' && !isNarrow()) showPreview(id);
});
