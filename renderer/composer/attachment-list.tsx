import { FileText, Paperclip, X } from 'lucide-react';
import { useRef } from 'react';
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { IconButton } from '../controls/buttons.tsx';
import { removeAttachments, useAttachments } from '../state/attachments.ts';
import { useModelInfo } from '../state/session-actions.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';

const isImage = ({ mediaType }: Attachment) => mediaType.startsWith('image/');

function Thumbnail({ blob, mediaType }: Attachment) {
  const { value: data } = useEngineQuery('blob.read', { blob }, { alertOnFailure: true });
  return data && <img alt="" src={`data:${mediaType};base64,${data}`} />;
}

function NoVisionNote() {
  return useModelInfo()?.vision === false && <li className="asking">This model is not sent images.</li>;
}

/** `pending` files are still being checked. */
export function AttachmentList({ sessionId, pending }: { sessionId?: string; pending: number }) {
  const attachments = useAttachments(sessionId);
  if (attachments.length + pending === 0) return null;
  return (
    <ul className="plain-list row attachments" aria-label="Attachments">
      {attachments.map((attachment) => (
        <li key={attachment.blob + attachment.name} className="row attachment" title={attachment.name}>
          {isImage(attachment) ? <Thumbnail {...attachment} /> : <FileText />}
          <span className="clip">{attachment.name}</span>
          <IconButton
            small
            icon={X}
            label={`Remove ${attachment.name}`}
            onClick={() => removeAttachments(sessionId, [attachment])}
          />
        </li>
      ))}
      {pending > 0 && <li className="dim">Adding {counted(pending, 'file')}…</li>}
      {attachments.some(isImage) && <NoVisionNote />}
    </ul>
  );
}

export function AttachButton({ onPick }: { onPick(files: File[]): void }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton small icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}
