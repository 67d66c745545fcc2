import { FileText, Paperclip, X } from 'lucide-react';
import { useRef } from 'react';
import { type Attachment, isForgeText } from '../../src/protocol/events/attachments.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { IconButton } from '../controls/buttons.tsx';
import { ForgeTextButton } from '../issues/forge-text.tsx';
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

interface AttachmentListProps {
  sessionId?: string;
  /** How many files are still being checked, and how many issues read. */
  pending: { files: number; issues: number };
  onRemove(name: string): void;
}

export function AttachmentList({ sessionId, pending: { files, issues }, onRemove }: AttachmentListProps) {
  const attachments = useAttachments(sessionId);
  if (attachments.length + files + issues === 0) return null;
  return (
    <ul className="plain-list row attachments" aria-label="Attachments">
      {attachments.map((attachment) => (
        <li key={attachment.blob + attachment.name} className="row attachment" title={attachment.name}>
          {isForgeText(attachment) ? (
            <ForgeTextButton className="row" attachment={attachment} />
          ) : (
            <>
              {isImage(attachment) ? <Thumbnail {...attachment} /> : <FileText />}
              <span className="clip">{attachment.name}</span>
            </>
          )}
          <IconButton
            small
            icon={X}
            label={`Remove ${attachment.name}`}
            onClick={() => {
              removeAttachments(sessionId, [attachment]);
              onRemove(attachment.name);
            }}
          />
        </li>
      ))}
      {files > 0 && <li className="dim">Adding {counted(files, 'file')}…</li>}
      {issues > 0 && <li className="dim">Reading {counted(issues, 'issue')}…</li>}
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
