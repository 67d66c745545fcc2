import './code-search.css';
import { useState } from 'react';
import type { IndexStatus } from '../../src/protocol/code-index.ts';
import { workOf } from '../../src/protocol/text/code-hits.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { percent } from '../search/use-search.ts';
import { ModelDownload, useModelStatus } from './model-offer.tsx';

interface CodeNoteProps {
  status?: IndexStatus;
  problem?: string;
  /** Gives the keyboard back to the palette's box. */
  onDone(): void;
}

export function IndexProgress({ text, share }: { text: string; share: number }) {
  return (
    <>
      <progress className="thin-progress code-progress" aria-label={text} value={share} />
      <span className="figure">
        {text} {percent(share)}
      </span>
    </>
  );
}

/** The line under the palette's list, which says what the search of the code could not see. */
export function CodeNote({ status, problem, onDone }: CodeNoteProps) {
  const { value: model } = useModelStatus();
  const [isOffered, setOffered] = useState(false);
  const canFetch = model && model.missing.length > 0;
  const showsOffer = canFetch && (isOffered || model.state === 'downloading');
  const work = status && workOf(status);
  const byWords = status && (status.modelProblem || status.embedded === 0) && status.chunks > 0;
  const text =
    problem ??
    [byWords && 'Code is matched by words alone.', status?.modelProblem, status?.bounded].filter(Boolean).join(' ');
  if (!text && !work) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Enter on a button here must not also open the chosen row.
    <div className="code-note" onKeyDown={(event) => event.key === 'Enter' && event.stopPropagation()}>
      <small className="row dim">
        <span className="grow">
          {text}{' '}
          {canFetch && !showsOffer && (
            <LinkButton
              needs="embeddings.download"
              onClick={() => {
                setOffered(true);
                onDone();
              }}
            >
              Search by meaning…
            </LinkButton>
          )}
        </span>
        {work && <IndexProgress {...work} />}
      </small>
      {showsOffer && <ModelDownload status={model} />}
    </div>
  );
}
