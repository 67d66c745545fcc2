import { BadgeCheck, TriangleAlert } from 'lucide-react';
import { useCallback } from 'react';
import { TextSheet } from '../side-panel/text-sheet.tsx';
import { call } from '../state/bridge.ts';
import { neverChanges, useReading } from '../state/use-reading.ts';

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
  const load = useCallback(() => call('context.request', { sessionId, seq }), [sessionId, seq]);
  const { value, problem } = useReading(load, neverChanges);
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
