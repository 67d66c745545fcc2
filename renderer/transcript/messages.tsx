import { CopyButton } from '../controls/buttons.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { ForkButton } from '../rewind/message-actions.tsx';
import { useOpenPath } from '../state/session-list.ts';

/** What a parent told its sub-agent. */
export function Brief({ text }: { text: string }) {
  const parent = useOpenPath().at(-2)?.session.title;
  return (
    <article className="brief copyable" aria-label="Brief">
      <small className="dim">Brief from the parent agent{parent && `, in “${parent}”`}</small>
      <p>{text}</p>
      <CopyButton text={text} label="Copy the brief" />
    </article>
  );
}

/** `seq` is absent until the reply is stored. `doubted` are the words that the facts do not bear out. */
export function Answer({ text, seq, doubted }: { text: string; seq?: number; doubted?: string[] }) {
  return (
    <article className="answer" aria-label="Answer">
      <Markdown text={text} underlined={doubted?.length ? doubted : undefined} />
      <div className="message-actions">
        <CopyButton text={text} label="Copy the answer" />
        {seq && <ForkButton seq={seq} />}
      </div>
    </article>
  );
}

/** Text that is not addressed to the user. */
export function Aside({ title, text, verbatim }: { title: string; text: string; verbatim?: boolean }) {
  return (
    <div className="narration aside">
      <p className="caption">{title}</p>
      {verbatim ? <pre className="verbatim">{text}</pre> : <Markdown text={text} />}
    </div>
  );
}
