import { useDeferredValue } from 'react';
import { toolFacts } from '../../src/protocol/tools.ts';
import type { LivePart } from '../../src/protocol/views/live.ts';
import { ExactCode } from '../controls/exact-text.tsx';
import { Streaming } from '../markdown/markdown.tsx';
import { useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { Answer, Aside } from './messages.tsx';
import { Sentence } from './narration-row.tsx';

/** With `spoken`, the reply has text of its own, which narrates its calls in place of their intents. */
function Part({ part, hasCalls, spoken }: { part: LivePart; hasCalls: boolean; spoken: boolean }) {
  const detail = useDetail();
  if (part.type === 'reasoning') return detail === 'everything' && <Aside title="Reasoning" text={part.text} />;
  if (part.type === 'text' && !hasCalls) return <Answer text={part.text} />;
  if (part.type !== 'call')
    return (
      <div className="narration">
        <Sentence narration={{ text: part.text, source: 'text' }} />
      </div>
    );
  return (
    <div className={spoken ? 'narration continued' : 'narration'}>
      {!spoken && part.narration && <Sentence narration={{ text: part.narration, source: 'intent' }} />}
      {detail !== 'narration' && (
        <div className="facts">
          <span className="facts-tool">{toolFacts(part.tool).label}</span>
          <ExactCode className="grow clip" text={part.subject} />
        </div>
      )}
    </div>
  );
}

/** The reply that is streaming, drawn as it will look once stored. */
export function LiveReply() {
  const latest = useSession((session) => session.live.parts);
  // Parsing is deferred so that typing stays quick. Clearing is not, or a stored reply would be shown twice.
  const deferred = useDeferredValue(latest);
  const parts = [...(latest.length > 0 ? deferred : latest).entries()].flatMap(([position, part]) =>
    part && (part.type === 'call' || part.text.trim()) ? [{ position, part }] : [],
  );
  const hasCalls = parts.some(({ part }) => part.type === 'call');
  const spoken = parts.some(({ part }) => part.type === 'text' || part.type === 'commentary');
  return (
    <div className="column live-reply">
      <Streaming value={true}>
        {parts.map(({ position, part }) => (
          <Part key={position} part={part} hasCalls={hasCalls} spoken={spoken} />
        ))}
      </Streaming>
    </div>
  );
}
