// Images and Markdown, drawn as they are meant to be seen.
import { useLayoutEffect, useMemo, useState } from 'react';
import { splitPath } from '../../src/protocol/files.ts';
import { Callout } from '../controls/callout.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { drawnMatches } from '../search/highlights.ts';
import { type Find, FindInFile, stepped, usePaintedMatches } from './find-in-file.tsx';
import type { Visit } from './viewing.ts';

export function Picture({ image, path }: { image: string; path: string }) {
  const [damaged, setDamaged] = useState<string>();
  const [size, setSize] = useState<string>();
  if (damaged === image) return <Callout level="error" text={`${path} cannot be shown: the image is damaged.`} />;
  return (
    <figure className="viewed-image">
      <div>
        <img
          src={image}
          alt={path}
          onLoad={({ currentTarget }) => setSize(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
          onError={() => setDamaged(image)}
        />
      </div>
      {!image.startsWith('data:image/svg') && <figcaption className="dim figure">{size}</figcaption>}
    </figure>
  );
}

/** Front matter would otherwise be drawn as a rule and a heading. */
const fenceFrontMatter = (text: string) =>
  text.replace(/^---\r?\n(\w[\w-]*:[\s\S]*?\n)---(?=\r?\n|$)/, (_whole, fields) => `~~~~yaml\n${fields}~~~~`);

export function RenderedMarkdown({
  visit: { path, scrolled },
  text,
  find,
}: {
  visit: Visit;
  text: string;
  find: Find;
}) {
  const [page, setPage] = useState<HTMLElement | null>(null);
  useLayoutEffect(() => page?.scrollTo({ top: scrolled.pixels }), [page, scrolled]);
  // A link may be followed before the frame in which the last scrolling is reported.
  const notePlace = () => Object.assign(scrolled, { pixels: page?.scrollTop });

  const { query, steps } = find;
  const [count, setCount] = useState(0);
  const look = useMemo(() => {
    if (!query) return undefined;
    return (root: HTMLElement) => {
      const all = drawnMatches(root, query).map(({ range }) => range);
      setCount(all.length);
      return { all, current: all[stepped(0, steps, all.length)] };
    };
  }, [query, steps]);
  usePaintedMatches(page, look);

  return (
    <>
      <FindInFile find={find} count={query ? count : 0} current={stepped(0, steps, count)} />
      <div
        ref={setPage}
        className="viewer-page"
        role="document"
        aria-label={path}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        onScroll={notePlace}
        onClickCapture={notePlace}
      >
        <Markdown text={fenceFrontMatter(text)} folder={splitPath(path).folder} />
      </div>
    </>
  );
}
