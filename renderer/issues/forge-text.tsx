import './issues.css';
import { CircleDot } from 'lucide-react';
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import { showBeside } from '../beside/beside.ts';
import { BesideFrame } from '../beside/beside-frame.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { useEngineQuery } from '../state/use-engine-query.ts';

/** What a forge's own page would hide: comments, and the characters that the engine has spelt out. */
const concealed = /(<!--[\s\S]*?(?:-->|$)|(?:\[U\+[\dA-F]{4,6}\])+)/;

const titleOf = ({ name, caption }: Attachment) => (caption ? `${name}: ${caption}` : name);

/** It is never drawn as Markdown, so that nothing which the model reads is out of sight. */
function ForgeTextView({ attachment }: { attachment: Attachment }) {
  const { value, problem } = useEngineQuery('blob.read', { blob: attachment.blob });
  const pieces = new TextDecoder().decode(Uint8Array.fromBase64(value ?? '')).split(concealed);
  let offset = 0;
  return (
    <BesideFrame label="Attached text" title={titleOf(attachment)}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard has to be able to scroll it. */}
      <div className="forge-text" tabIndex={0}>
        <p className="dim">
          The model gets this as other people’s text, and not as your words.
          {pieces.length > 1 && <span className="asking"> The marked parts are hidden on the forge’s own page.</span>}
        </p>
        {value === undefined ? (
          <LoadingOrError problem={problem} />
        ) : (
          <pre>
            {pieces.map((piece, index) => {
              offset += piece.length;
              return index % 2 === 0 ? piece : <mark key={offset}>{piece}</mark>;
            })}
          </pre>
        )}
      </div>
    </BesideFrame>
  );
}

/** Names an attached issue, log or review, and opens it beside the session. */
export function ForgeTextButton({ attachment, className }: { attachment: Attachment; className: string }) {
  return (
    <button
      type="button"
      className={`forge-text-button ${className}`}
      title={titleOf(attachment)}
      onClick={() => showBeside('forge-text', <ForgeTextView attachment={attachment} />)}
    >
      <CircleDot />
      <span className="clip">{titleOf(attachment)}</span>
    </button>
  );
}
