import { Fragment, type KeyboardEvent, type ReactNode } from 'react';
import type { LineComment } from '../../src/protocol/text/line-comments.ts';
import { type DiffLine, signs } from '../code/diff-lines.ts';
import { useHighlighted } from '../code/use-highlighted.tsx';
import { onChords } from '../controls/keys.ts';
import { CommentBox } from './comment-box.tsx';
import { commentOn } from './comments.ts';
import type { ReviewRow } from './review-rows.ts';

interface ReviewLinesProps {
  sessionId: string;
  row: Extract<ReviewRow, { kind: 'lines' }>;
  anchored: Map<DiffLine | undefined, LineComment[]>;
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

export function ReviewLines({ sessionId, row: { file, pairs, lines, layout }, anchored }: ReviewLinesProps) {
  const textOf = (side: 'left' | 'right') => pairs.map((pair) => shortened(pair[side]?.text)).join('\n');
  const before = useHighlighted(layout === 'split' ? textOf('left') : '', file.path);
  const after = useHighlighted(textOf('right'), file.path);

  const cell = (line: DiffLine | undefined, number: number | undefined, code: ReactNode, first: boolean) => {
    if (!line) return <div className="diff-line absent" />;
    return (
      <div className={`diff-line ${line.kind}`}>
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
            onClick={(event) => commentOn(sessionId, file.path, lines, line, event.shiftKey)}
            onKeyDown={walkLines}
          >
            {number}
          </button>
        )}
        <span className="diff-sign">{signs[line.kind]}</span>
        <span className="diff-text">{line.kind === 'remark' ? line.text : code}</span>
      </div>
    );
  };

  return pairs.map(({ key, left, right }, index) => (
    <Fragment key={key}>
      <div className={`line-pair mono ${layout}`}>
        {layout === 'split' && cell(left, left?.oldNumber, before[index], index === 0 && !right)}
        {cell(right, right?.number, after[index], index === 0)}
      </div>
      {[...new Set([left, right])].flatMap((line) =>
        (line ? anchored.get(line) : undefined)?.map((comment) => (
          <CommentBox key={comment.id} sessionId={sessionId} comment={comment} anchor={line} />
        )),
      )}
    </Fragment>
  ));
}
