// A turn's receipt as lines of text, for `run` and `audit`.

import type {
  CodeErrors,
  LastCheck,
  ReceiptFile,
  ReceiptPin,
  Screenshot,
  TurnAudit,
  Warning,
} from '../protocol/audit.ts';
import { ranInContainer } from '../protocol/container.ts';
import { costText } from '../protocol/events/models.ts';
import { checkLabels, checkWords } from '../protocol/text/check-words.ts';
import { errorLines, errorVerdict, serverNames, uncheckedLines } from '../protocol/text/error-words.ts';
import { counted, listed } from '../protocol/text/figures.ts';
import { evidenceLines } from '../protocol/text/receipt-words.ts';
import { clipped } from './print-turn.ts';

const labelWidth = 10;

const row = (label: string, lines: string[]) =>
  lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(labelWidth)}${line}`);

function warningLines(warning: Warning, { course, earlierCalls }: TurnAudit): string[] {
  const { kind, text, standing, subAgent, callId, quote } = warning;
  const at = course.findIndex((mark) => mark.callId === callId);
  const notes = [
    kind,
    at >= 0 && `call ${earlierCalls + at + 1}`,
    subAgent && `by “${subAgent.title}”`,
    standing !== 'open' && standing,
  ];
  const evidence = standing === 'open' ? [...(quote ? [`“${quote}”`] : []), ...evidenceLines(warning)] : [];
  return [`${text} (${notes.filter(Boolean).join(', ')})`, ...evidence.map((line) => `  ${clipped(line)}`)];
}

function fileLines(files: ReceiptFile[]): string[] {
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + (file[side] ?? 0), 0);
  const lines = files.every(({ added }) => added !== undefined) ? `, +${sum('added')} −${sum('removed')}` : '';
  const named = (label: string, change: ReceiptFile['change']) => {
    const some = files.filter((file) => file.change === change);
    const paths = some.map(({ path, by }) => (by === 'command' ? `${path} (by a command)` : path));
    return paths.length > 0 ? `${label}: ${listed(paths, 10)}` : [];
  };
  if (files.length === 0) return [];
  return [
    counted(files.length, 'file') + lines,
    named('edited', 'modified'),
    named('new', 'added'),
    named('deleted', 'deleted'),
  ].flat();
}

function checkLine(check: LastCheck): string {
  const { command, changedSince, newlySkipped } = check;
  const skipped = newlySkipped > 0 ? `; ${newlySkipped} of those skipped ran before` : '';
  const stale = changedSince.length > 0 ? `; changed since: ${listed(changedSince, 3)}` : '';
  return `${clipped(command)} → ${checkWords(check)}${skipped}${stale}`;
}

function codeErrorLines(found: CodeErrors): string[] {
  const verdict = errorVerdict(found);
  return [
    ...(verdict ? [`${verdict} (${serverNames(found)})`] : []),
    ...errorLines(found.errors, 5, found.count).map((line) => `  ${clipped(line)}`),
    ...uncheckedLines(found),
  ];
}

const screenshotLine = ({ caption, changedSince }: Screenshot) =>
  `screenshot of ${clipped(caption)}${changedSince.length > 0 ? `; changed since: ${listed(changedSince, 3)}` : ''}`;

const pinLine = ({ text, standing, subjects }: ReceiptPin) =>
  `${standing}: “${clipped(text)}”${subjects.length > 0 ? ` (${listed(subjects, 3)})` : ''}`;

function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function receiptLines(turn: TurnAudit): string[] {
  const { headline, warnings, files, lastChecks, pins, refusals, todos, gaps, steps, durationMs, usage, watchUsage } =
    turn;
  const dollars = (amount: number) => `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;
  const watching = watchUsage && costText(watchUsage, dollars);
  const took = [
    counted(steps, 'step'),
    duration(durationMs),
    costText(usage, dollars),
    watching && `${watching} of it for watching`,
  ];
  const unchecked = pins.filter(({ standing }) => standing === 'unchecked').length;
  const types = lastChecks.findLast(({ kind }) => kind === 'types');
  const found = turn.codeErrors ? codeErrorLines(turn.codeErrors) : [];
  return [
    `Receipt: ${headline}`,
    ...row(
      'Warnings',
      warnings.flatMap((warning) => warningLines(warning, turn)),
    ),
    ...row('Changed', fileLines(files)),
    ...lastChecks.flatMap((check) =>
      row(checkLabels[check.kind], [checkLine(check), ...(check === types ? found : [])]),
    ),
    ...row(checkLabels.types, types ? [] : found),
    ...row('Page', turn.screenshot ? [screenshotLine(turn.screenshot)] : []),
    ...row('Pins', [
      ...pins.filter(({ standing }) => standing !== 'unchecked').map(pinLine),
      ...(unchecked > 0 ? [`${unchecked} cannot be checked by code`] : []),
    ]),
    ...row(
      'Refused',
      refusals.map(({ kind, subject, why }) => clipped(`${kind}: ${subject}${why && ` (${why})`}`)),
    ),
    ...row('To do', todos.map(clipped)),
    ...row('Not seen', gaps),
    ...row('Sandbox', turn.inContainer ? [ranInContainer] : []),
    ...row('Took', [took.filter(Boolean).join(' · ')]),
  ];
}
