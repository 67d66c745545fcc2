import { putInComposer } from '../composer/composer.tsx';
import { mentionOf } from '../composer/mentions.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { type Block, headingOf } from './blocks.ts';

const tags = { kept: 'div', added: 'ins', removed: 'del' } as const;

/** A list item that begins with a path, and the remark after it. */
const fileItem = /^[-*] +(?:`([^`]+)`|([\w@./-]*[./][\w/-]+)(?=$|[\s:,]))(.*)$/;

function FileLine({ text }: { text: string }) {
  const [, quoted, bare, remark] = fileItem.exec(text) ?? [];
  const path = quoted ?? bare;
  if (!path) return <Markdown text={text} />;
  return (
    <>
      <button
        type="button"
        className="link mono"
        title="Mention it in your message"
        onClick={() => putInComposer(`${mentionOf(path)} `)}
      >
        {path}
      </button>
      <span className="dim">{remark}</span>
    </>
  );
}

export function SummaryDocument({ blocks }: { blocks: Block[] }) {
  let section = '';
  return (
    <section className="summary-document" aria-label="Summary document">
      {[...blocks.entries()].map(([position, { text, change }]) => {
        const heading = headingOf(text);
        const Tag = tags[change];
        if (heading && change !== 'removed') {
          section = heading;
          return (
            <h2 key={position} className="caption">
              {heading}
            </h2>
          );
        }
        return (
          <Tag key={position}>{section === 'Relevant files' ? <FileLine text={text} /> : <Markdown text={text} />}</Tag>
        );
      })}
    </section>
  );
}
