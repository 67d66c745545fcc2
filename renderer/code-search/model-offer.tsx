import './model.css';
import { useEffect } from 'react';
import type { EmbeddingsStatus } from '../../src/protocol/embeddings.ts';
import { byteSize } from '../../src/protocol/text/figures.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { machine } from '../remote/place.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { onFocus, onStale, refresh, type Trigger, useEngineQuery } from '../state/use-engine-query.ts';

const progressMs = 400;

/** The model has arrived or gone, or another has been chosen. */
const onModelChange: Trigger = (changed) => onPush('embeddings', changed);

export function useModelStatus() {
  const refreshOn = [onModelChange, onStale, onFocus];
  const query = useEngineQuery('embeddings.status', {}, { refreshOn, keepPrevious: true });
  const downloading = query.value?.state === 'downloading';
  useEffect(() => {
    const timer = downloading ? setInterval(() => refresh('embeddings.status'), progressMs) : undefined;
    return () => clearInterval(timer);
  }, [downloading]);
  return query;
}

function sizesOf({ missing }: EmbeddingsStatus): string {
  const parts = missing.map(({ label, bytes, source }) => `${label} (${byteSize(bytes)}) from ${source}`);
  const kept = missing.reduce((sum, { keptBytes }) => sum + keptBytes, 0);
  return `Downloads ${parts.join(' and ')}, and keeps ${byteSize(kept)}. The model runs on ${machine()}, and no code is sent anywhere.`;
}

/** The sizes and the button with which the user agrees, and then the progress. */
export function ModelDownload({ status }: { status: EmbeddingsStatus }) {
  const { state, received, bytes, missing, problem } = status;
  const downloading = state === 'downloading';
  const left = bytes - received;
  const isBegun = left < missing.reduce((sum, part) => sum + part.bytes, 0);
  const resume = left > 0 ? `Resume, ${byteSize(left)} left` : 'Resume';
  const progress = left > 0 ? `${byteSize(received)} of ${byteSize(bytes)}` : 'Checking and unpacking…';
  return (
    <section className="embedding-offer" aria-label="Model for search by meaning">
      <div className="row">
        <div className="grow">
          <b>{downloading ? 'Downloading the model' : 'Search by meaning needs a download'}</b>
          <p className="dim">{downloading ? progress : sizesOf(status)}</p>
        </div>
        <Button
          needs="embeddings.download"
          onClick={() => attempt(call(downloading ? 'embeddings.cancel' : 'embeddings.download', {}))}
        >
          {downloading ? 'Stop' : isBegun ? resume : `Download ${byteSize(left)}`}
        </Button>
      </div>
      {downloading && <progress className="thin-progress" aria-label="Download" value={received} max={bytes} />}
      <ErrorText text={problem} />
    </section>
  );
}
