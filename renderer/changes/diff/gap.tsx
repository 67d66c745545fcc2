import { ArrowDown, ArrowUp } from 'lucide-react';
import { counted } from '../../../src/protocol/text/figures.ts';
import { IconButton } from '../../controls/buttons.tsx';
import type { DiffRow, Range } from './rows.ts';

const step = 20;

/** Stands for unchanged lines, and shows all of them or some from either end. */
export function Gap({
  row: { from, to, edge },
  onReveal,
}: {
  row: Extract<DiffRow, { kind: 'gap' }>;
  onReveal(range: Range): void;
}) {
  const count = to - from + 1;
  return (
    <div className="row diff-gap">
      {count > step && edge !== 'start' && (
        <IconButton
          small
          data-repeats
          icon={ArrowDown}
          label={`Show ${step} more lines below`}
          onClick={() => onReveal({ from, to: from + step - 1 })}
        />
      )}
      {count > step && edge !== 'end' && (
        <IconButton
          small
          data-repeats
          icon={ArrowUp}
          label={`Show ${step} more lines above`}
          onClick={() => onReveal({ from: to - step + 1, to })}
        />
      )}
      <button type="button" className="grow dim diff-gap-all" onClick={() => onReveal({ from, to })}>
        Show {count === Infinity ? 'the rest of the file' : counted(count, 'unchanged line')}
      </button>
    </div>
  );
}
