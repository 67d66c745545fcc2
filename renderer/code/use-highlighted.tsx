import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { ThemedToken } from 'shiki/core';
import { ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';

/** Longer code stays plain, since drawing its colours would hold up typing. */
const usualLongest = 30_000;
/** Code that is still streaming is coloured when it pauses. */
const settleMs = 60;

/** The coloured pieces of each line of `code`. A line has none until they have been worked out. */
export function useTokens(code: string, hint: string, longest = usualLongest): (ThemedToken[] | undefined)[] {
  const [coloured, setColoured] = useState<ThemedToken[][]>([]);
  useEffect(() => {
    if (!code || !hint || code.length > longest) return;
    const colour = async () => setColoured(await (await import('./highlighter.ts')).highlight(code, hint));
    const timer = setTimeout(() => attempt(colour()), settleMs);
    return () => clearTimeout(timer);
  }, [code, hint, longest]);

  return useMemo(
    () =>
      code.split('\n').map((line, index) => {
        const tokens = coloured[index];
        return tokens?.map((token) => token.content).join('') === line ? tokens : undefined;
      }),
    [code, coloured],
  );
}

export function colouredLine(line: string, tokens?: ThemedToken[]): ReactNode {
  if (!tokens) return <ExactText key={line} text={line} />;
  return tokens.map((token) => (
    <span key={token.offset} style={{ color: token.color }}>
      <ExactText text={token.content} />
    </span>
  ));
}

/** The lines of `code`, plain at first and then in colour. */
export function useHighlighted(code: string, hint: string): ReactNode[] {
  const coloured = useTokens(code, hint);
  return code.split('\n').map((line, index) => colouredLine(line, coloured[index]));
}
