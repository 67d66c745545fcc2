import { diffArrays } from 'diff';
import { putInComposer } from '../composer/composer.tsx';
import { mentionOf } from '../composer/mentions.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { Markdown } from '../markdown/markdown.tsx';

// Revisions are compared by heading, paragraph and list item, so that each block is valid Markdown.

export interface Block {
  text: string;
  change: 'kept' | 'added' | 'removed';
}

export const headingOf = (text: string): string | undefined => /^#{1,6} +(.+)$/.exec(text)?.[1];

function blocksOf(document: string): string[] {
  const blocks: string[] = [];
  let [fenced, ended] = [false, true];
  for (const line of document.split(/\r?\n/)) {
    const isHeading = !fenced && headingOf(line) !== undefined;
    const starts = !fenced && /^\S/.test(line) && (ended || isHeading || /^(?:[-*+]|\d+[.)]) /.test(line));
    blocks.push(starts ? line : `${blocks.pop() ?? ''}\n${line}`);
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    ended = isHeading || !line.trim();
  }
  return blocks.map((block) => block.trim()).filter(Boolean);
}

/** With no `previous`, nothing is marked. */
export function compare(text: string, previous = text): Block[] {
  return diffArrays(blocksOf(previous), blocksOf(text)).flatMap(({ value, added, removed }) =>
    value.map((text): Block => ({ text, change: added ? 'added' : removed ? 'removed' : 'kept' })),
  );
}

const tags = { kept: 'div', added: 'ins', removed: 'del' } as const;

/** A list item that begins with a path, and the remark after it. */
const fileItem = /^[-*] +(?:`([^`]+)`|([\w@./-]*[./][\w/-]+)(?=$|[\s:,]))(.*)$/;

function FileLine({ text }: { text: string }) {
  const [, quoted, bare, remark] = fileItem.exec(text) ?? [];
  const path = quoted ?? bare;
  if (!path) return <Markdown text={text} />;
  return (
    <>
      <LinkButton
        className="mono"
        title="Mention it in your message"
        onClick={() => putInComposer(`${mentionOf(path)} `)}
      >
        {path}
      </LinkButton>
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
