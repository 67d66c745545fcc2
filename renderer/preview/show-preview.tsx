import { lazy, Suspense } from 'react';
import { showBeside, useBeside } from '../beside/beside.ts';
import { isNarrow } from '../narrow/screen.ts';
import { call } from '../state/bridge.ts';
import { useCentre } from '../state/centre.ts';
import { useSession } from '../state/session.ts';
import { pageOf, usePreviewedPages } from './pages.ts';

const PreviewPane = lazy(async () => ({ default: (await import('./preview-pane.tsx')).PreviewPane }));

/** The sessions whose page the user has closed or replaced. It does not come back by itself. */
const putAway = new Set<string | undefined>();
let lastShown: string | undefined;

useBeside.subscribe(({ kind }, before) => {
  const { id } = useSession.getState();
  if (kind === 'preview') {
    lastShown = id;
    putAway.delete(id);
  } else if (before.kind === 'preview' && id === lastShown) putAway.add(id);
});

export function showPreview(): void {
  showBeside(
    'preview',
    <Suspense>
      <PreviewPane />
    </Suspense>,
  );
}

export async function openInPreview(sessionId: string | undefined, url: string): Promise<void> {
  showPreview();
  await call('page.open', { sessionId, url });
}

usePreviewedPages.subscribe((state) => {
  const { id } = useSession.getState();
  if (putAway.has(id) || !pageOf(id, state)?.driven) return;
  if (!useBeside.getState().kind && useCentre.getState().shows === 'session' && !isNarrow()) showPreview();
});
