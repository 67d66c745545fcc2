import { BadgeCheck, TriangleAlert } from 'lucide-react';
import { TextSheet } from '../side-panel/text-sheet.tsx';
import { useEngineQuery } from '../state/use-engine-query.ts';

export function RequestSheet({
  sessionId,
  seq,
  step,
  onClose,
}: {
  sessionId: string;
  seq: number;
  step: number;
  onClose(): void;
}) {
  const { value, problem } = useEngineQuery('context.request', { sessionId, seq });
  return (
    <TextSheet title={`The request of step ${step}`} text={value?.body} problem={problem} onClose={onClose}>
      {value && (
        <p className={`row request-check ${value.verified ? 'good' : 'bad'}`}>
          {value.verified ? <BadgeCheck /> : <TriangleAlert />}
          {value.verified
            ? 'Verified: rebuilt from the ledger, and it matches the hash stored when it was sent.'
            : 'Not verified: what was sent had another hash, so it differed from this.'}
          <code className="dim">{value.hash}</code>
        </p>
      )}
    </TextSheet>
  );
}
