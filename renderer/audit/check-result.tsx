import './audit.css';
import { Fragment } from 'react';
import type { Check } from '../../src/protocol/audit.ts';
import { checkLabels, checkParts } from '../../src/protocol/text/check-words.ts';
import { useAudits } from './turn-audits.ts';

const colours = { failed: 'bad', passed: 'good', skipped: 'asking', unknown: 'dim' };

/** `owner` is the id of a call, or the `check.ran` event. */
export const useChecks = (owner: string | number): Check[] | undefined => useAudits(({ checks }) => checks.get(owner));

/** Undefined when no check has a known result, which leaves the verdict to the exit code. */
export function verdictOf(checks: Check[] = []): 'failed' | 'passed' | undefined {
  if (checks.some(({ status }) => status === 'failed')) return 'failed';
  return checks.length > 0 && checks.every(({ status }) => status === 'passed') ? 'passed' : undefined;
}

/** "2 failed, 41 passed", in colour. With `newlySkipped`, it says how many of the skipped tests ran before. */
export function CheckResult({ check, newlySkipped = 0 }: { check: Check; newlySkipped?: number }) {
  const ranBefore = newlySkipped === check.skipped ? ' that ran before' : `, of which ${newlySkipped} ran before`;
  return checkParts(check).map(({ text, tone }, index) => (
    <Fragment key={tone}>
      {index > 0 && ', '}
      <span className={colours[tone]}>
        {text}
        {tone === 'skipped' && newlySkipped > 0 && ranBefore}
      </span>
    </Fragment>
  ));
}

/** The results of one command line. Each is named by its kind if there are several, or with `named`. */
export function CheckResults({ checks, named }: { checks: Check[]; named?: boolean }) {
  return [...checks.entries()].map(([position, check]) => (
    <Fragment key={position}>
      {position > 0 && ' · '}
      {(named || checks.length > 1) && `${checkLabels[check.kind]} `}
      <CheckResult check={check} />
      {check.baseline && ' without the changes'}
    </Fragment>
  ));
}
