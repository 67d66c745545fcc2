// Links, images and paths in Markdown.
import { Children, createContext, type ReactNode, use, useCallback, useState } from 'react';
import type { FileMention } from '../../src/protocol/text/mentions.ts';
import { leadsNowhere } from '../ports/forwards.ts';
import { useSession } from '../state/session.ts';
import { onEvents, onFocus, useEngineQuery } from '../state/use-engine-query.ts';
import { FileLink, LinkedText, useFilesIn } from '../viewer/file-links.tsx';
import { pathFromDocument } from './document-paths.ts';

const refreshOn = [onEvents('files.changed', 'turn.ended', 'files.reverted'), onFocus];
const nearby = { scrollMargin: '600px' } as IntersectionObserverInit;

/** An image of the project, which is read when it comes near the view. `children` stand in its place until it is drawn. */
function LocalImage({ mention: { path }, alt, children }: { mention: FileMention; alt?: string; children: ReactNode }) {
  const sessionId = useSession((session) => session.id);
  const [isNear, setNear] = useState(false);
  const { value: file } = useEngineQuery('file.read', isNear && { sessionId, path }, { refreshOn });
  const watch = useCallback((words: HTMLElement) => {
    const observer = new IntersectionObserver(
      (seen) => seen.some((one) => one.isIntersecting) && setNear(true),
      nearby,
    );
    observer.observe(words);
    return () => observer.disconnect();
  }, []);
  // As an image, an SVG runs no script and fetches nothing.
  const source = file?.image ?? (file && /\.svg$/i.test(path) && `data:image/svg+xml,${encodeURIComponent(file.text)}`);
  const [damaged, setDamaged] = useState<string>();
  if (!source || source === damaged) return <span ref={watch}>{children}</span>;
  return <img className="local-image" src={source} alt={alt || path} onError={() => setDamaged(source)} />;
}

const isRemote = (href: string) => /^(https?:\/\/|mailto:)/i.test(href);

/** The folder of the document that is shown, within the project. */
export const DocumentFolder = createContext<string | undefined>(undefined);

function useFileAt(href: string) {
  const folder = use(DocumentFolder);
  const written = href.replace(/^file:\/\//i, '');
  // The parser has escaped spaces and letters outside ASCII, and this undoes that without ever throwing.
  const target = new URLSearchParams(`path=${written.replace(/[+&]/g, encodeURIComponent)}`).get('path') ?? '';
  return useFilesIn(folder === undefined ? target : pathFromDocument(folder, target), true)[0];
}

/** A local link stays plain text unless it leads to a file of the project. */
function LocalLink({ href, children }: { href: string; children?: ReactNode }) {
  const mention = useFileAt(href);
  return mention ? <FileLink mention={mention}>{children}</FileLink> : <span>{children}</span>;
}

/** Only a web or mail address leaves the app. The tooltip shows where a link really leads. */
function Link({ href = '', children }: { href?: string; children?: ReactNode }) {
  if (!isRemote(href)) return <LocalLink href={href}>{children}</LocalLink>;
  if (leadsNowhere(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** This is true inside a link, where paths must stay text because links cannot be nested. */
const InLink = createContext(false);

/** Only a file of the project is drawn. Fetching an image would tell its host whatever the model put in the address. */
export function Picture({ src = '', alt }: { src?: string; alt?: string }) {
  const mention = useFileAt(isRemote(src) ? '' : src);
  const words = `[image${alt ? `: ${alt}` : ''}]`;
  const shown = mention ? (
    <LocalImage mention={mention} alt={alt}>
      {words}
    </LocalImage>
  ) : (
    words
  );
  if (use(InLink)) return shown;
  return mention ? <FileLink mention={mention}>{shown}</FileLink> : <Link href={src}>{words}</Link>;
}

function Words({ text, whole }: { text: string; whole?: boolean }) {
  return use(InLink) ? text : <LinkedText text={text} whole={whole} />;
}

export const linked = (children: ReactNode, whole?: boolean) =>
  Children.map(children, (child) => (typeof child === 'string' ? <Words text={child} whole={whole} /> : child));

export const Anchor = ({ href, children }: { href?: string; children?: ReactNode }) => (
  <InLink value={true}>
    <Link href={href}>{children}</Link>
  </InLink>
);
