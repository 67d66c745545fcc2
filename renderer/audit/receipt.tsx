import './audit.css';
import { memo, use } from 'react';
import type { ReceiptFile, ReceiptPin, Refusal, TurnAudit } from '../../src/protocol/audit.ts';
import { ranInContainer } from '../../src/protocol/container.ts';
import { counted, listed } from '../../src/protocol/text/figures.ts';
import { reviewTurn } from '../changes/show-diff.tsx';
import { DiffCounts } from '../code/diff-view.tsx';
import { Button } from '../controls/buttons.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { costOrTokens, elapsed } from '../controls/figures.ts';
import { attempt } from '../state/alert.ts';
import { Screenshot } from '../transcript/screenshot.tsx';
import { AuditedLog } from './audited-log.ts';
import { ReceiptChecks } from './receipt-checks.tsx';
import { Line, ListLine } from './receipt-line.tsx';
import { isOpen, PathLink, WarningLink } from './warning-view.tsx';

function FileEntry({ file: { path, change, added, removed } }: { file: ReceiptFile }) {
  return (
    <>
      {change === 'deleted' ? <ExactText text={path} /> : <PathLink path={path} />}{' '}
      {change === 'deleted' && <small className="dim">deleted </small>}
      {added !== undefined && <DiffCounts diffs={[{ added, removed: removed ?? 0 }]} />}
    </>
  );
}

const pinWords = { broken: 'Broken', allowed: 'Allowed by you', kept: 'Kept', unchecked: 'Not checked' };
const pinOrder = Object.keys(pinWords);

function PinEntry({ pin: { text, standing, subjects } }: { pin: ReceiptPin }) {
  return (
    <>
      <span className={standing === 'broken' ? 'asking' : 'dim'}>{pinWords[standing]}:</span> <ExactText text={text} />{' '}
      {subjects.length > 0 && <ExactCode className="dim" text={listed(subjects, 3)} />}
    </>
  );
}

const drawRefusal = ({ subject, why }: Refusal) => (
  <>
    <ExactCode text={subject} />{' '}
    <span className="dim">
      <ExactText text={why && `· ${why}`} />
    </span>
  </>
);

function LastScreenshot({ screenshot }: Required<Pick<TurnAudit, 'screenshot'>>) {
  const { callId, image, caption, changedSince } = screenshot;
  return (
    <Line label="Page">
      <ExactText text={caption} />
      {changedSince.length > 0 && (
        <span className="asking">
          <ExactText text={` · taken before ${listed(changedSince, 3)} changed`} />
        </span>
      )}
      <Screenshot id={`receipt:${callId}`} image={image} caption={caption} />
    </Line>
  );
}

function figuresOf({ steps, durationMs, usage, watchUsage }: TurnAudit): string {
  const watching = watchUsage ? `, of which ${costOrTokens(watchUsage)} for watching` : '';
  return `${counted(steps, 'step')} · ${elapsed(durationMs)} · ${costOrTokens(usage)}${watching}`;
}

/** What a turn did, as code has worked it out from the ledger. */
export const Receipt = memo(({ turn }: { turn: TurnAudit }) => {
  const { from, files, refusals } = turn;
  const id = String(from);
  const readOnly = use(AuditedLog) !== undefined;
  // A log's warnings stand just above its receipt, and have no step to lead to.
  const warnings = readOnly ? [] : turn.warnings.filter(isOpen);
  const { created = [], changed = [] } = Object.groupBy(files, ({ change }) =>
    change === 'added' ? 'created' : 'changed',
  );
  const drawFile = (file: ReceiptFile) => <FileEntry file={file} />;
  const measured = files.flatMap(({ added, removed = 0 }) => (added === undefined ? [] : { added, removed }));
  const pins = turn.pins.toSorted((a, b) => pinOrder.indexOf(a.standing) - pinOrder.indexOf(b.standing));
  return (
    <section className="card receipt" aria-label={`Receipt: ${turn.headline}`}>
      <div className="row receipt-head">
        <span>
          <b>{files.length > 0 ? `${counted(files.length, 'file')} changed` : 'No files changed'}</b>{' '}
          {measured.length > 0 && <DiffCounts diffs={measured} />}
        </span>
        <small className="grow dim">{figuresOf(turn)}</small>
        {files.length > 0 && !readOnly && <Button onClick={() => attempt(reviewTurn(turn))}>Review</Button>}
      </div>
      <dl>
        <ListLine id={id} label="Warnings" items={warnings} most={4}>
          {(warning) => <WarningLink warning={warning} />}
        </ListLine>
        <ListLine id={id} label="Changed" items={changed} most={4} inline>
          {drawFile}
        </ListLine>
        <ListLine id={id} label="New files" items={created} most={4} inline>
          {drawFile}
        </ListLine>
        <ReceiptChecks turn={turn} />
        {turn.screenshot && <LastScreenshot screenshot={turn.screenshot} />}
        <ListLine id={id} label="Pins" items={pins}>
          {(pin) => <PinEntry pin={pin} />}
        </ListLine>
        <ListLine id={id} label="Blocked" items={refusals.filter(({ kind }) => kind === 'blocked')}>
          {drawRefusal}
        </ListLine>
        <ListLine id={id} label="Rejected" items={refusals.filter(({ kind }) => kind === 'rejected')}>
          {drawRefusal}
        </ListLine>
        <ListLine id={id} label="Not done" items={turn.todos}>
          {(text) => <ExactText text={text} />}
        </ListLine>
        <ListLine id={id} label="Not seen" items={turn.gaps}>
          {(text) => <span className="asking">{text}</span>}
        </ListLine>
        {turn.inContainer && <Line label="Sandbox">{ranInContainer}</Line>}
      </dl>
    </section>
  );
});
