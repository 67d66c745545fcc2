// The palette's group of hits in the code.
import './code-search.css';
import { Braces, MessageSquarePlus } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { CodeHit } from '../../src/protocol/code-index.ts';
import { splitPath } from '../../src/protocol/files.ts';
import { excerptOf } from '../../src/protocol/text/code-hits.ts';
import { ExactText } from '../controls/exact-text.tsx';
import type { PaletteItem } from '../search/palette-groups.tsx';
import { useSearch } from '../search/use-search.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { sendLines } from '../viewer/send-lines.ts';
import { viewFile } from '../viewer/viewing.ts';
import { useIndexStatus } from './index-status.ts';

const mostHits = 6;
const shortestQuery = 3;
/** The code is searched only once typing pauses, since it costs more than the other groups. */
const pauseMs = 150;

async function ask(query: string) {
  if (!query) return { hits: [], indexed: 1 };
  const found = await call('code.search', { sessionId: useSession.getState().id, query, limit: mostHits });
  // Embedding may take minutes, and rows that changed all that time could not be read.
  return { ...found, indexed: found.status.working === 'words' ? 0 : 1 };
}

function usePaused(query: string): string {
  const [paused, setPaused] = useState('');
  useEffect(() => {
    const timer = setTimeout(setPaused, pauseMs, query);
    return () => clearTimeout(timer);
  }, [query]);
  return paused;
}

function itemFor(hit: CodeHit, query: string, onTake: (item: Pick<PaletteItem, 'take'>) => void): PaletteItem {
  const { path, name } = hit;
  const [{ line, text } = hit] = excerptOf(hit, query, 1);
  const place = { sessionId: useSession.getState().id, path, line };
  const add = () => sendLines(place, hit.line, hit.text.split(/\r?\n/));
  const { folder, name: file } = splitPath(path);
  return {
    key: `code:${encodeURIComponent(path.toWellFormed())}:${hit.line}`,
    take: async () => viewFile(place),
    add,
    content: (
      <>
        <Braces />
        <div className="grow">
          <p className="clip mono">
            <ExactText text={text} />
          </p>
          <small className="row dim code-hit-place">
            <span className="clip">
              <ExactText text={folder} />
            </span>
            <span className="clip">
              <ExactText text={`${file}:${line}${name ? ` · ${name}` : ''}`} />
            </span>
          </small>
        </div>
        {/* An option may hold no control, so this serves the pointer alone. The keyboard has Shift+Enter. */}
        <span
          className="icon-button code-hit-add"
          title="Add to message"
          aria-hidden
          onClick={(event) => {
            event.stopPropagation();
            onTake({ take: add });
          }}
        >
          <MessageSquarePlus />
        </span>
      </>
    ),
  };
}

/** While `isHeld`, the user is choosing among the rows, so a later answer to the same query does not replace them. */
export function useCodeHits(typed: string, isHeld: boolean, onTake: (item: Pick<PaletteItem, 'take'>) => void) {
  const query = typed.length >= shortestQuery && /[\p{L}\p{N}]/u.test(typed) ? typed : '';
  const paused = usePaused(query);
  const { value: status } = useIndexStatus(Boolean(query && paused));
  // The search is repeated when a model has come, and when the index has finished with it.
  const version = status?.hasModel ? (status.working === 'meaning' ? 1 : 2) : 0;
  const { answer } = useSearch(ask, paused, version);
  const [shown, setShown] = useState(answer);
  if (answer !== shown && !(isHeld && answer?.query === shown?.query)) setShown(answer);
  const hits = (query && shown?.found?.hits) || [];
  return {
    items: hits.map((hit) => itemFor(hit, shown?.query ?? '', onTake)),
    isSettled: !query || (answer?.query === query && answer.found?.indexed !== 0),
    problem: query ? answer?.problem : undefined,
    status: query && answer?.query ? status : undefined,
  };
}
