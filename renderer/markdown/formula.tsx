// This file and KaTeX are loaded when the first formula is shown.
import katex from 'katex';
import styles from 'katex/dist/katex.min.css?url';
import { type ReactNode, useMemo } from 'react';

const longestSource = 5000;

function refuse(): never {
  throw new Error('A formula may hold only maths.');
}

/** KaTeX asks `trust` before it makes a link, an image or an attribute. It escapes all text. */
function typeset(tex: string, displayMode: boolean): string | undefined {
  if (tex.length > longestSource) return undefined;
  try {
    return katex.renderToString(tex, { displayMode, trust: refuse, strict: false, maxSize: 10, maxExpand: 200 });
  } catch {
    return undefined;
  }
}

/** `children` is the source as it was written, which is shown if it cannot be typeset. */
export default function Formula({ tex, display, children }: { tex: string; display: boolean; children: ReactNode }) {
  const html = useMemo(() => typeset(tex, display), [tex, display]);
  if (!html) return children;
  return (
    <>
      <link rel="stylesheet" href={styles} precedence="formula" />
      <span
        className={display ? 'formula display' : 'formula'}
        title={tex}
        dangerouslySetInnerHTML={{ __html: html }}
      />
    </>
  );
}
