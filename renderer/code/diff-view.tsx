import './code.css';
import { useMemo, useState } from 'react';
import type { FileDiff } from '../../src/protocol/events/diff.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { linesOf, signs } from './diff-lines.ts';
import { DiffText } from './diff-text.tsx';
import { useTokens } from './use-highlighted.tsx';

const linesAtOnce = 400;

export function DiffCounts({ diffs }: { diffs: Pick<FileDiff, 'added' | 'removed'>[] }) {
  const total = (side: 'added' | 'removed') => diffs.reduce((sum, diff) => sum + diff[side], 0);
  return (
    <small className="figure">
      <span className="good">+{total('added')}</span> <span className="bad">−{total('removed')}</span>
    </small>
  );
}

/** The path is left out when it is the same as `subject`, which is shown just above. */
export function DiffView({ diff, subject }: { diff: FileDiff; subject: string }) {
  const [limit, setLimit] = useState(linesAtOnce);
  const all = useMemo(() => diff.hunks.flatMap(linesOf), [diff.hunks]);
  const lines = all.slice(0, limit);
  const tokens = useTokens(lines.map((line) => line.text).join('\n'), diff.path);
  const needsName = diff.path !== subject || diff.movedFrom;
  return (
    <div className="diff">
      {!needsName && diff.change !== 'modified' && (
        <p className="diff-head dim">{diff.change === 'added' ? 'A new file' : 'The file is deleted'}</p>
      )}
      {needsName && (
        <div className="diff-head row">
          <ExactCode className="grow" text={diff.movedFrom ? `${diff.movedFrom} → ${diff.path}` : diff.path} />
          {diff.change !== 'modified' && (
            <span className="tag">{diff.change === 'added' ? 'new file' : 'deleted'}</span>
          )}
          <DiffCounts diffs={[diff]} />
        </div>
      )}
      {diff.remark && <p className="diff-remark">{diff.remark}</p>}
      <div className="diff-lines mono">
        {lines.map((line, index) => (
          <div key={line.key} className={`diff-line ${line.kind} ${line.startsHunk && index > 0 ? 'gap' : ''}`}>
            <span className="diff-number">{line.number}</span>
            <span className="diff-sign">{signs[line.kind]}</span>
            <DiffText line={line} tokens={tokens[index]} />
          </div>
        ))}
      </div>
      {all.length > limit && (
        <LinkButton className="diff-more" data-repeats onClick={() => setLimit(limit * 5)}>
          Show more ({counted(all.length - limit, 'line')} left)
        </LinkButton>
      )}
    </div>
  );
}
