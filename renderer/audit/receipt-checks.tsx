import { Fragment, use } from 'react';
import type { LastCheck, TurnAudit } from '../../src/protocol/audit.ts';
import { checkLabels } from '../../src/protocol/text/check-words.ts';
import { counted, listed } from '../../src/protocol/text/figures.ts';
import { some } from '../../src/protocol/text/wording.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { goTo } from '../state/session.ts';
import { AuditedLog } from './audited-log.ts';
import { CheckResult } from './check-result.tsx';
import { Folded, useFolding } from './folded.tsx';
import { ErrorsLine } from './receipt-errors.tsx';
import { Line } from './receipt-line.tsx';
import { RunAgain, useRerun } from './run-again.tsx';

const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

function CheckLine({ check, turn }: { check: LastCheck; turn: TurnAudit }) {
  const { kind, command, directory, changedSince, newlySkipped, failures, status } = check;
  const rerun = useRerun(check);
  const readOnly = use(AuditedLog) !== undefined;
  const where = directory ? `${command} (in ${directory})` : command;
  const ran = rerun?.ran;
  const failing = status === 'failed' ? failures.map(({ name }) => name) : [];
  return (
    <Line label={checkLabels[kind]} action={!readOnly && <RunAgain check={check} />}>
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
      <ExactCode className="dim clip receipt-command" text={where} title={where} />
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

const weightOf = ({ status, partial }: LastCheck) => (status === 'failed' ? 2 : 0) + (partial ? 0 : 1);

/** Of many checks, the failed ones are shown first, then those that cover everything, then the latest. */
export function ReceiptChecks({ turn }: { turn: TurnAudit }) {
  const { from, lastChecks, unchecked, codeErrors } = turn;
  const ranked = lastChecks.toReversed().toSorted((a, b) => weightOf(b) - weightOf(a));
  const { shown, folds, open, toggle } = useFolding(`${from}:checks`, ranked, 3);
  const hidden = ranked.slice(shown.length);
  const failed = hidden.filter(({ status }) => status === 'failed').length;
  const types = lastChecks.findLast((check) => check.kind === 'types' && shown.includes(check));
  const errors = codeErrors && <ErrorsLine from={from} found={codeErrors} continues={types !== undefined} />;
  return (
    <>
      {lastChecks
        .filter((check) => shown.includes(check))
        .map((check) => (
          <Fragment key={`${check.kind}:${check.directory}:${check.command}`}>
            <CheckLine check={check} turn={turn} />
            {check === types && errors}
          </Fragment>
        ))}
      {!types && errors}
      {unchecked && (
        <Line label="Checks">
          <span className="asking">{codeErrors?.servers.length ? 'No other checks ran' : 'No checks ran'}</span>
        </Line>
      )}
      {folds && (
        <Line label="Checks">
          <LinkButton aria-expanded={open} data-discloses onClick={toggle}>
            {open ? 'Show fewer' : `Show ${counted(hidden.length, 'more check')}`}
          </LinkButton>
          {failed > 0 && <span className="bad"> · {failed} of them failed</span>}
        </Line>
      )}
    </>
  );
}
