import { CopyButton } from '../controls/buttons.tsx';
import { Markdown } from '../markdown/markdown.tsx';

export function UserMessage({ text, interjected }: { text: string; interjected: boolean }) {
  return (
    <article className="user-message copyable" aria-label="You">
      {interjected && <small className="dim">Interjected</small>}
      <p>{text}</p>
      <CopyButton text={text} label="Copy your text" />
    </article>
  );
}

export function Answer({ text }: { text: string }) {
  return (
    <article className="answer copyable" aria-label="Answer">
      <Markdown text={text} />
      <CopyButton text={text} label="Copy the answer" />
    </article>
  );
}

/** Text that is not addressed to the user. */
export function Aside({ title, text, verbatim }: { title: string; text: string; verbatim?: boolean }) {
  return (
    <div className="beat aside">
      <p className="caption">{title}</p>
      {verbatim ? <pre className="verbatim">{text}</pre> : <Markdown text={text} />}
    </div>
  );
}
