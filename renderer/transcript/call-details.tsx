import { Eye } from 'lucide-react';
import { ranInContainer } from '../../src/protocol/container.ts';
import type { ImageRef } from '../../src/protocol/events/conversation.ts';
import type { CallEntry } from '../../src/protocol/views/transcript-rows.ts';
import { DiffView } from '../code/diff-view.tsx';
import { Output } from '../code/output.tsx';
import { IconButton } from '../controls/buttons.tsx';
import { machine } from '../remote/place.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { followMention, useFilesIn } from '../viewer/file-links.tsx';

export function StoredImage({ image: { blob, mediaType }, name }: { image: ImageRef; name: string }) {
  // An imported export may name an image that it does not hold.
  const { value: base64, problem } = useEngineQuery('blob.read', { blob });
  if (problem)
    return (
      <span className="dim">
        The image {name} is not stored on {machine()}.
      </span>
    );
  return base64 && <img className="call-image" src={`data:${mediaType};base64,${base64}`} alt={name} />;
}

/** This button lets the keyboard open the file, since the link in the call's line answers only to the pointer. */
function ViewButton({ subject }: { subject: string }) {
  const [mention] = useFilesIn(subject, true);
  return (
    mention && (
      <IconButton
        className="copy view-file"
        icon={Eye}
        label="View the file"
        onClick={(event) => followMention(mention, event)}
      />
    )
  );
}

interface CallDetailsProps {
  call: CallEntry;
  /** The call's subject names files. */
  ofFiles: boolean;
  /** The output that the model received is shown even when there is a diff. */
  full: boolean;
}

export function CallDetails({ call: { called, result }, ofFiles, full }: CallDetailsProps) {
  const diffs = result?.diffs ?? [];
  const showArguments = !result || (result.status !== 'ok' && result.exitCode === undefined);
  return (
    <div className="card copyable">
      {called.repairs && called.repairs.length > 0 && (
        <p className="diff-remark">Sightline corrected the call: {called.repairs.join('; ')}</p>
      )}
      {result?.inContainer && <p className="diff-remark">{ranInContainer}</p>}
      {showArguments && <Output text={JSON.stringify(called.args, null, 2)} label="Copy the arguments" />}
      {diffs.map((diff) => (
        <DiffView key={diff.path} diff={diff} subject={called.subject} />
      ))}
      {called.tool !== 'browser' &&
        result?.images?.map((image) => <StoredImage key={image.blob} image={image} name={called.subject} />)}
      {result?.output && (full || diffs.length === 0) && <Output text={result.output} />}
      {ofFiles && <ViewButton subject={called.subject} />}
    </div>
  );
}
