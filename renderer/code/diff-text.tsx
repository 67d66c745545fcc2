import { type CSSProperties, Fragment, useMemo } from 'react';
import type { ThemedToken } from 'shiki/core';
import { ExactText } from '../controls/exact-text.tsx';
import { changedWords, type Span } from './changed-words.ts';
import type { DiffLine } from './diff-lines.ts';

interface DiffTextProps {
  line: Pick<DiffLine, 'kind' | 'text' | 'counterpart'>;
  /** Without them the line is plain. */
  tokens?: ThemedToken[];
}

/** A run without spaces that may be wider than the pane. It may wrap after punctuation, so that its words stay whole. */
const longRun = /\S{28,}/g;
const deepestIndent = 12;

function breaksIn(text: string): number[] {
  return [...text.matchAll(longRun)].flatMap(({ 0: run, index: start }) =>
    [...run.matchAll(/[.,;:/([{=|&]+/g)].map((mark) => start + mark.index + mark[0].length),
  );
}

/** Cuts a line wherever its colour or its mark changes, or it may wrap. */
function piecesOf(text: string, tokens: ThemedToken[], marks: Span[]) {
  const colours = new Map<number, string | undefined>();
  let end = 0;
  for (const { content, color } of tokens) {
    colours.set(end, color);
    end += content.length;
  }
  const breaks = new Set(breaksIn(text));
  const cuts = [...new Set([0, ...colours.keys(), ...marks.flat(), ...breaks])].sort((a, b) => a - b);
  let color: string | undefined;
  return cuts.map((at, index) => {
    if (colours.has(at)) color = colours.get(at);
    const marked = marks.some(([from, to]) => at >= from && at < to);
    return { at, color, marked, wraps: breaks.has(at), content: text.slice(at, cuts[index + 1]) };
  });
}

/** The code of one line of a diff, with its changed words marked. What wraps hangs under its indentation. */
export function DiffText({ line: { kind, text, counterpart }, tokens }: DiffTextProps) {
  const pieces = useMemo(() => {
    const isPaired = counterpart !== undefined && (kind === 'added' || kind === 'removed');
    return piecesOf(text, (kind !== 'remark' && tokens) || [], isPaired ? changedWords(text, counterpart, kind) : []);
  }, [kind, text, counterpart, tokens]);
  const indent = text.includes('\t') ? 0 : Math.min(deepestIndent, text.length - text.trimStart().length + 2);
  return (
    <span className="diff-text" style={{ '--hanging': `${indent}ch` } as CSSProperties}>
      {pieces.map(({ at, color, marked, wraps, content }) => (
        <Fragment key={at}>
          {wraps && <wbr />}
          <span className={marked && content ? 'diff-word' : undefined} style={marked ? undefined : { color }}>
            <ExactText text={content} />
          </span>
        </Fragment>
      ))}
    </span>
  );
}
