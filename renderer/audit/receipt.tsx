import './audit.css';
import { memo, type ReactNode } from 'react';
import type { LastCheck, ReceiptFile, ReceiptPin, Refusal, TurnAudit } from '../../src/protocol/audit.ts';
import { checkLabels } from '../../src/protocol/text/check-words.ts';
import { counted, listed } from '../../src/protocol/text/figures.ts';
import { some } from '../../src/protocol/text/wording.ts';
import { reviewTurn } from '../changes/review-choice.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { costOrTokens, elapsed } from '../controls/figures.ts';
import { attempt } from '../state/alert.ts';
import { goTo } from '../state/session.ts';
import { CheckResult } from './check-result.tsx';
import { Folded } from './folded.tsx';
import { RunAgain, useRerun } from './run-again.tsx';
import { isOpen, PathLink, WarningLink } from './warning-view.tsx';

function Line({ label, action, children }: { label: string; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="receipt-line">
      <dt>{label}</dt>
      <dd>
        <div className="grow">{children}</div>
        {action}
      </dd>
    </div>
  );
}

/** A line with nothing to say is left out. */
function ListLine<Item>({ label, ...list }: { label: string } & Parameters<typeof Folded<Item>>[0]) {
  if (list.items.length === 0) return null;
  return (
    <Line label={label}>
      <Folded {...list} id={`${list.id}:${label}`} />
    </Line>
  );
}

function FileEntry({ file: { path, change, added, removed } }: { file: ReceiptFile }) {
  return (
    <>
      {change === 'deleted' ? <ExactText text={path} /> : <PathLink path={path} />}{' '}
      {change === 'deleted' && <small className="dim">deleted </small>}
      {added !== undefined && <DiffCounts diffs={[{ added, removed: removed ?? 0 }]} />}
    </>
  );
}

const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

function CheckLine({ check, turn }: { check: LastCheck; turn: TurnAudit }) {
  const { kind, command, directory, changedSince, newlySkipped, failures, status } = check;
  const rerun = useRerun(check);
  const ran = rerun?.ran;
  const failing = status === 'failed' ? failures.map(({ name }) => name) : [];
  return (
    <Line label={checkLabels[kind]} action={<RunAgain check={check} />}>
      <span role="status">
        {rerun?.running ? 'Running…' : <CheckResult check={check} newlySkipped={newlySkipped} />}
      </span>
      {changedSince.length > 0 && !rerun?.running && (
        <>
          {'. '}
          <span className="asking" title={listed(changedSince, 20)}>
            <ExactText text={some(changedSince.map(baseName), 'Code')} />{' '}
            {new Set(changedSince.map(baseName)).size > 1 ? 'have' : 'has'} changed since.
          </span>
        </>
      )}{' '}
      <ExactCode className="dim receipt-command" text={directory ? `${command} (in ${directory})` : command} />
      {/* A receipt far back in a session does not take in a run at its end. */}
      {ran && (
        <LinkButton
          className="receipt-command delayed"
          onClick={() => goTo({ seq: ran, anchor: 'result', takesFocus: true })}
        >
          Go to the new result
        </LinkButton>
      )}
      {failing.length > 0 && (
        <Folded id={`${turn.from}:${kind}:${command}`} items={failing} most={2}>
          {(name) => <ExactCode className="dim" text={name} />}
        </Folded>
      )}
      <ErrorText text={rerun?.problem} />
    </Line>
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

function figuresOf({ steps, durationMs, usage, watchUsage }: TurnAudit): string {
  const watching = watchUsage ? `, of which ${costOrTokens(watchUsage)} for watching` : '';
  return `${counted(steps, 'step')} · ${elapsed(durationMs)} · ${costOrTokens(usage)}${watching}`;
}

/** What a turn did, as code has worked it out from the ledger. */
export const Receipt = memo(({ turn }: { turn: TurnAudit }) => {
  const { from, files, lastChecks, refusals } = turn;
  const id = String(from);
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
        {files.length > 0 && <Button onClick={() => attempt(reviewTurn(turn))}>Review</Button>}
      </div>
      <dl>
        <ListLine id={id} label="Warnings" items={turn.warnings.filter(isOpen)} most={4}>
          {(warning) => <WarningLink warning={warning} />}
        </ListLine>
        <ListLine id={id} label="Changed" items={changed} most={4} inline>
          {drawFile}
        </ListLine>
        <ListLine id={id} label="New files" items={created} most={4} inline>
          {drawFile}
        </ListLine>
        {lastChecks.map((check) => (
          <CheckLine key={`${check.kind}:${check.directory}:${check.command}`} check={check} turn={turn} />
        ))}
        {/* The engine knows which files are code, and says so in the first line. */}
        {turn.headline.includes('no checks ran') && (
          <Line label="Checks">
            <span className="asking">No checks ran</span>
          </Line>
        )}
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
      </dl>
    </section>
  );
});
