import { Fragment, type KeyboardEvent, memo, type ReactNode } from 'react';
import type { ThemedToken } from 'shiki/core';
import { type DiffLine, signs } from '../../code/diff-lines.ts';
import { DiffText } from '../../code/diff-text.tsx';
import { useTokens } from '../../code/use-highlighted.tsx';
import { onChords } from '../../controls/keys.ts';
import { commentOn } from './comments.ts';
import type { DiffRow } from './rows.ts';

interface LineBlockProps {
  sessionId?: string;
  path: string;
  row: Extract<DiffRow, { kind: 'lines' }>;
  /** The comments and threads that are drawn under some of the lines. */
  under?: Map<DiffLine | undefined, ReactNode[]>;
  /** The line that a link has led to. */
  sought?: DiffLine;
}

const longestLine = 2000;

function shortened(text = ''): string {
  if (text.length <= longestLine) return text;
  return `${text.slice(0, longestLine).toWellFormed()}… (${text.length - longestLine} more characters)`;
}

/** The arrow keys move between line numbers, since Tab stops only once in each block of lines. */
function walkLines(event: KeyboardEvent<HTMLElement>): void {
  const from = event.currentTarget;
  const step = (offset: number) => () => {
    const all = [...(from.closest('.review-list')?.querySelectorAll<HTMLElement>('button.diff-number') ?? [])];
    all[all.indexOf(from) + offset]?.focus();
  };
  onChords({ ArrowDown: step(1), ArrowUp: step(-1) })(event);
}

export const LineBlock = memo(function LineBlock({
  sessionId,
  path,
  row: { pairs, lines, layout },
  under,
  sought,
}: LineBlockProps) {
  const textOf = (side: 'left' | 'right') => pairs.map((pair) => shortened(pair[side]?.text)).join('\n');
  const before = useTokens(layout === 'split' ? textOf('left') : '', path);
  const after = useTokens(textOf('right'), path);

  const cell = (
    line: DiffLine | undefined,
    number: number | undefined,
    tokens: ThemedToken[] | undefined,
    first: boolean,
  ) => {
    if (!line) return <div className="diff-line absent" />;
    return (
      <div className={`diff-line ${line.kind} ${line === sought ? 'sought' : ''}`}>
        {line.kind === 'remark' ? (
          <span className="diff-number" />
        ) : (
          <button
            type="button"
            className="diff-number"
            tabIndex={first ? 0 : -1}
            aria-label={`Comment on ${line.kind === 'removed' ? 'removed ' : ''}line ${number}`}
            title="Comment on this line. Shift stretches the last comment to here."
            // Taking the focus would drop an empty comment, and move this line from under the pointer.
            onMouseDown={(event) => event.preventDefault()}
            onClick={(event) => commentOn(sessionId, path, lines, line, event.shiftKey)}
            onKeyDown={walkLines}
          >
            {number}
          </button>
        )}
        <span className="diff-sign">{signs[line.kind]}</span>
        <DiffText
          line={{ ...line, text: shortened(line.text), counterpart: line.counterpart && shortened(line.counterpart) }}
          tokens={tokens}
        />
      </div>
    );
  };

  return pairs.map(({ key, left, right }, index) => (
    <Fragment key={key}>
      <div className={`line-pair mono ${layout}`}>
        {layout === 'split' && cell(left, left?.oldNumber, before[index], index === 0 && !right)}
        {cell(right, right?.number, after[index], index === 0)}
      </div>
      {[...new Set([left, right])].flatMap((line) => (line && under?.get(line)) ?? [])}
    </Fragment>
  ));
});
