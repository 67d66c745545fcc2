import { Check, FileText, FileX, Pin } from 'lucide-react';
import { isForgeText } from '../../src/protocol/events/attachments.ts';
import type { Row } from '../../src/protocol/views/transcript-rows.ts';
import { CopyButton, IconButton } from '../controls/buttons.tsx';
import { ForgeTextButton } from '../issues/forge-text.tsx';
import { RewindButtons } from '../rewind/message-actions.tsx';
import { StoredImage } from './call-details.tsx';
import { usePinning } from './pinning.tsx';

export function UserMessage({ row }: { row: Extract<Row, { kind: 'user' }> }) {
  const { key, text, interjected, attachments, mentions = [] } = row;
  const { pinned, pin } = usePinning(text);
  const unique = new Map(attachments.map((attachment) => [`${attachment.name}:${attachment.blob}`, attachment]));
  return (
    <article className="user-message" aria-label="You">
      {interjected && <small className="dim">Interjected</small>}
      {text.trim() && <p>{text}</p>}
      {attachments.length + mentions.length > 0 && (
        <ul className="plain-list message-attachments" aria-label="Attachments">
          {[...unique].map(([id, attachment]) => (
            <li key={id} title={attachment.name}>
              {attachment.mediaType.startsWith('image/') ? (
                <StoredImage image={attachment} name={attachment.name} />
              ) : isForgeText(attachment) ? (
                <ForgeTextButton className="tag" attachment={attachment} />
              ) : (
                <span className="tag">
                  <FileText /> <span className="clip">{attachment.name}</span>
                </span>
              )}
            </li>
          ))}
          {mentions.map(({ name, problem }) => (
            <li key={name} title={problem ? `${name} was not sent: ${problem}` : `${name} was sent with this message`}>
              <span className={problem ? 'tag unsent' : 'tag'}>
                {problem ? <FileX /> : <FileText />} <span className="clip">{name}</span>
                {problem && <span className="figure"> · not sent: {problem}</span>}
              </span>
            </li>
          ))}
        </ul>
      )}
      <div className="message-actions">
        {text.trim() && (
          <>
            <CopyButton text={text} label="Copy your text" />
            <IconButton icon={pinned ? Check : Pin} label={pinned ? 'Pinned' : 'Pin'} onClick={pin} />
          </>
        )}
        <RewindButtons seq={Number(key)} text={text} />
      </div>
    </article>
  );
}
