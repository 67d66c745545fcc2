import { useCallback } from 'react';
import type { ImageRef } from '../../src/protocol/conversation.ts';
import type { CallEntry } from '../../src/protocol/transcript-rows.ts';
import { DiffView } from '../code/diff-view.tsx';
import { Output } from '../code/output.tsx';
import { call as ask } from '../state/bridge.ts';
import { useLoaded } from '../state/use-loaded.ts';

export function StoredImage({ image: { blob, mediaType }, name }: { image: ImageRef; name: string }) {
  const base64 = useLoaded(useCallback(() => ask('blob.read', { blob }), [blob]));
  return base64 && <img className="call-image" src={`data:${mediaType};base64,${base64}`} alt={name} />;
}

/** With `full`, a diff comes with what the model was told about it. */
export function CallDetails({ call: { called, result }, full }: { call: CallEntry; full: boolean }) {
  const diffs = result?.diffs ?? [];
  const showArguments = !result || (result.status !== 'ok' && result.exitCode === undefined);
  return (
    <div className="card">
      {called.repairs && called.repairs.length > 0 && (
        <p className="diff-remark">Sightline corrected the call: {called.repairs.join('; ')}</p>
      )}
      {showArguments && <Output text={JSON.stringify(called.args, null, 2)} label="Copy the arguments" />}
      {diffs.map((diff) => (
        <DiffView key={diff.path} diff={diff} subject={called.subject} />
      ))}
      {result?.images?.map((image) => (
        <StoredImage key={image.blob} image={image} name={called.subject} />
      ))}
      {result?.output && (full || diffs.length === 0) && <Output text={result.output} />}
    </div>
  );
}
