import '../code/code.css';
import './markdown.css';
import type { ElementContent } from 'hast';
import { createContext, createElement, Fragment, lazy, memo, type ReactNode, Suspense, use } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { useHighlighted } from '../code/use-highlighted.tsx';
import { CopyButton } from '../controls/buttons.tsx';
import { findAlerts, Quotation } from './alerts.tsx';
import { Diagram } from './diagram.tsx';
import { Anchor, DocumentFolder, linked, Picture } from './links.tsx';
import { fenceFormulas, inlineFormulas, readFormula } from './maths-syntax.ts';
import { settledBlocks } from './settled-blocks.ts';
import { underlining } from './underline.ts';

function CodeBlock({ code, language = '' }: { code: string; language?: string }) {
  const lines = useHighlighted(code.replaceAll('\r\n', '\n'), language);
  return (
    <div className="code-block copyable">
      <pre>{createElement('code', null, ...lines.map((line) => createElement(Fragment, null, line, '\n')))}</pre>
      <CopyButton text={code} label="Copy" />
    </div>
  );
}

/** Without its chunk, as on a phone that has lost its connection, a formula stays as it was written. */
const LazyFormula = lazy(() =>
  import('./formula.tsx').catch(() => ({ default: ({ children }: { children: ReactNode }) => children })),
);

const Formula = (props: { tex: string; display: boolean; children: ReactNode }) => (
  <Suspense fallback={props.children}>
    <LazyFormula {...props} />
  </Suspense>
);

/** Whether the text below is still arriving. */
export const Streaming = createContext(false);

function Fence({ code, language }: { code: string; language?: string }) {
  const source = <CodeBlock code={code} language={language} />;
  if (use(Streaming)) return source;
  if (language === 'mermaid') return <Diagram code={code}>{source}</Diagram>;
  if (language !== 'math') return source;
  return (
    <Formula tex={code} display>
      {source}
    </Formula>
  );
}

const textOf = (node?: ElementContent): string =>
  node?.type === 'element' ? node.children.map(textOf).join('') : (node?.value ?? '');

const components: Components = {
  a: Anchor,
  blockquote: Quotation,
  code: ({ node, className, children }) =>
    className === 'language-math' ? (
      <Formula {...readFormula(textOf(node))}>{children}</Formula>
    ) : (
      <code>{linked(children, true)}</code>
    ),
  strong: ({ children }) => <strong>{linked(children)}</strong>,
  mark: ({ children }) => <mark>{linked(children)}</mark>,
  p: ({ children }) => <p>{linked(children)}</p>,
  li: ({ children, className }) => <li className={className}>{linked(children)}</li>,
  td: ({ children, style }) => <td style={style}>{linked(children)}</td>,
  img: ({ src, alt }) => <Picture src={src} alt={alt} />,
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1];
    return <Fence code={textOf(code).replace(/\n$/, '')} language={language} />;
  },
};
const plugins = [remarkGfm, inlineFormulas, findAlerts];
/** `Link` checks every address itself. The library's own check would drop `a.ts:12` as an unknown protocol. */
const asWritten = (url: string) => url;

/** Most narration is a plain sentence, which skips the parser because that is the costliest part of a row. */
const plainSentence = /^\p{L}[\p{L}\p{N} ,;'’?-]*[.?]?$/u;

interface MarkdownProps {
  text: string;
  /** Slices of `text` that are drawn with a wavy line under them. */
  underlined?: string[];
}

const Blocks = memo(({ text, underlined }: MarkdownProps) =>
  !underlined && plainSentence.test(text) ? (
    <p>{linked(text)}</p>
  ) : (
    <ReactMarkdown
      remarkPlugins={plugins}
      rehypePlugins={underlined && [underlining(text, underlined)]}
      components={components}
      urlTransform={asWritten}
    >
      {text}
    </ReactMarkdown>
  ),
);

/** HTML in the text is shown as text. With a `folder`, the text is a document there, and its links start from it. */
export const Markdown = memo(({ text, underlined, folder }: MarkdownProps & { folder?: string }) => {
  const streaming = use(Streaming);
  const source = fenceFormulas(text);
  const pieces = streaming ? settledBlocks(source) : [source];
  return (
    <div className="markdown">
      <DocumentFolder value={folder}>
        {[...pieces.entries()].map(([position, blocks]) => (
          <Streaming key={position} value={streaming && position === pieces.length - 1}>
            <Blocks text={blocks} underlined={underlined} />
          </Streaming>
        ))}
      </DocumentFolder>
    </div>
  );
});
