// Mermaid is laid out in a worker and shown as an image, so a diagram can neither stall the page nor act in it.
import { useQuery } from '@tanstack/react-query';
import { Mutex } from 'async-mutex';
import { type ReactNode, useCallback, useState } from 'react';
import { LinkButton } from '../controls/buttons.tsx';
import { mediaQueryHook } from '../controls/media-query.ts';
import { queryClient } from '../state/use-engine-query.ts';
import type { DiagramRequest, Drawing } from './diagram.worker.ts';

const longestMs = 20_000;
/** A drawing outlives its row for a while, since a reply is mounted again once it is stored. */
const keptMs = 60_000;
const oneAtATime = new Mutex();
const useDark = mediaQueryHook(matchMedia('(prefers-color-scheme: dark)'));

function draw(request: DiagramRequest): Promise<Drawing> {
  const worker = new Worker(new URL('./diagram.worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Drawing>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({ problem: 'The part of Sightline that draws it did not load.' });
    setTimeout(resolve, longestMs, { problem: 'It takes too long to lay out.' });
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}

/** `children` is the diagram's source, which stands in its place until it is drawn. */
export function Diagram({ code, children }: { code: string; children: ReactNode }) {
  const request = { code, dark: useDark() };
  const { data: drawing } = useQuery(
    {
      queryKey: ['diagram', request],
      queryFn: () => oneAtATime.runExclusive(() => draw(request)),
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: keptMs,
    },
    queryClient,
  );
  const [view, setView] = useState<'fitted' | 'full' | 'source'>('fitted');
  const [isShrunk, setShrunk] = useState(false);
  const watchWidth = useCallback((image: HTMLImageElement) => {
    const observer = new ResizeObserver(() => setShrunk(image.width + 1 < Number(image.getAttribute('width'))));
    observer.observe(image);
    return () => observer.disconnect();
  }, []);
  if (!drawing) return children;
  if ('problem' in drawing)
    return (
      <div>
        {children}
        <small className="dim">This diagram cannot be drawn. {drawing.problem}</small>
      </div>
    );
  const toggle = (wanted: typeof view) => () => setView(view === wanted ? 'fitted' : wanted);
  return (
    <figure className={`diagram ${view}`}>
      {view === 'source' ? (
        children
      ) : (
        <div className="code-block" tabIndex={view === 'full' ? 0 : undefined}>
          <img
            ref={watchWidth}
            src={`data:image/svg+xml,${encodeURIComponent(drawing.svg.toWellFormed())}`}
            alt="Diagram"
            width={drawing.width}
            height={drawing.height}
          />
        </div>
      )}
      <figcaption className="row" data-discloses>
        {view === 'fitted' && isShrunk && <LinkButton onClick={toggle('full')}>Full size</LinkButton>}
        {view === 'full' && <LinkButton onClick={toggle('full')}>Fit the width</LinkButton>}
        <LinkButton onClick={toggle('source')}>{view === 'source' ? 'Show the diagram' : 'Show the source'}</LinkButton>
      </figcaption>
    </figure>
  );
}
