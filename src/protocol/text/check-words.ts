import type { CheckKind, CheckReading } from '../audit.ts';
import { counted } from './figures.ts';

export const checkLabels: Record<CheckKind, string> = { tests: 'Tests', build: 'Build', types: 'Types', lint: 'Lint' };

/** A check's result in pieces that a window can colour: "2 failed", "41 passed", "2 skipped". */
export function checkParts({ kind, status, passed, failed, skipped }: CheckReading) {
  const parts: { text: string; tone: 'failed' | 'passed' | 'skipped' | 'unknown' }[] = [];
  if (failed) parts.push({ text: kind === 'tests' ? `${failed} failed` : counted(failed, 'error'), tone: 'failed' });
  else if (status === 'failed') parts.push({ text: 'failed', tone: 'failed' });
  else if (status === 'unknown') parts.push({ text: 'result unknown', tone: 'unknown' });
  if (passed) parts.push({ text: `${passed} passed`, tone: 'passed' });
  else if (status === 'passed') parts.push({ text: 'passed', tone: 'passed' });
  if (skipped) parts.push({ text: `${skipped} skipped`, tone: 'skipped' });
  return parts;
}

/** "2 failed, 41 passed". */
export const checkWords = (check: CheckReading): string =>
  checkParts(check)
    .map(({ text }) => text)
    .join(', ');
