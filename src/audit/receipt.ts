// From the record of a turn to what the user is shown of it.
import type { ReceiptFile, ReceiptPin, TurnAudit, Warning } from '../protocol/audit.ts';
import { addUsage } from '../protocol/events/models.ts';
import { checkLabels, checkWords } from '../protocol/text/check-words.ts';
import { newErrors } from '../protocol/text/error-words.ts';
import { counted } from '../protocol/text/figures.ts';
import type { ErrorHistory } from './code-errors/error-history.ts';
import { type FileHistory, isCode } from './files/file-history.ts';
import { type Change, isComparable, isUndone, kindOf, type VersionReader } from './files/versions.ts';
import { lastChecksOf, shownCheck } from './last-checks.ts';
import { forbidsWeakening, isCheckable } from './pins/broken-pins.ts';
import { type Raised, subjectsOf, type TurnRecord } from './turn-record.ts';

/** A turn's audit with what a parent needs to take it into its own. */
export interface Receipt extends TurnAudit {
  warnings: (Warning & Pick<Raised, 'causes' | 'breach'>)[];
  /** It ran commands, and no check was recognised among them. */
  ranUnread: boolean;
}

export interface SubAgentAudit {
  title: string;
  sharesFolder: boolean;
  turns: Receipt[];
}

export interface ReceiptSources {
  files: FileHistory;
  errors: ErrorHistory;
  dismissed: ReadonlySet<string>;
  subAgent?(sessionId: string): Promise<SubAgentAudit | undefined>;
  /** With it, the changed lines are counted. */
  versions?: VersionReader;
}

const most = { counted: 100, evidence: 50 };

export const turnsOf = (
  { turns }: SubAgentAudit,
  { from, until = Number.POSITIVE_INFINITY }: { from: number; until?: number },
) => turns.filter(({ startedAt }) => startedAt >= from && startedAt < until);

const lineCounts = new WeakMap<Change, Pick<ReceiptFile, 'added' | 'removed'>>();

async function countLines(changes: Change[], versions: VersionReader): Promise<void> {
  const uncounted = changes.slice(0, most.counted).filter((change) => !lineCounts.has(change) && isComparable(change));
  // The receipt is whole without these figures, and the checkpoints may have been deleted.
  const diffs = await versions.diff(uncounted).catch(() => []);
  for (const [index, { added, removed }] of diffs.entries())
    lineCounts.set(uncounted[index] as Change, { added, removed });
}

function pinsOf({ pins, waived }: TurnRecord, warnings: Receipt['warnings'], below: ReceiptPin[]): ReceiptPin[] {
  const standing = warnings.filter((warning) => warning.standing !== 'settled');
  return pins.map((pin): ReceiptPin => {
    const { text } = pin;
    const against = standing.filter(
      ({ kind, breach }) => breach?.pin === text || (kind === 'weakened' && forbidsWeakening(pin)),
    );
    const open = against.filter((warning) => warning.standing === 'open');
    if (open.length > 0) return { text, standing: 'broken', subjects: [...new Set(subjectsOf(open))] };
    const allowed = [
      ...subjectsOf(against),
      ...below.flatMap((one) => (one.text === text && one.standing === 'allowed' ? one.subjects : [])),
      ...waived.filter((breach) => breach.pin === text).map(({ subject }) => subject),
    ];
    if (allowed.length + against.length > 0) return { text, standing: 'allowed', subjects: [...new Set(allowed)] };
    return { text, standing: isCheckable(pin) || forbidsWeakening(pin) ? 'kept' : 'unchecked', subjects: [] };
  });
}

function headlineOf(receipt: Omit<Receipt, 'headline'>): string {
  const { warnings, files, lastChecks, refusals, unchecked, codeErrors } = receipt;
  const open = warnings.filter(({ standing }) => standing === 'open').length;
  const check =
    lastChecks.findLast(({ status }) => status === 'failed') ??
    lastChecks.findLast(({ kind }) => kind === 'tests') ??
    lastChecks.at(-1);
  const isCounted =
    check?.kind === 'tests' && (check.failed || check.passed) && (check.status === 'passed' || check.failed);
  const result = check && `${isCounted ? '' : `${checkLabels[check.kind].toLowerCase()}: `}${checkWords(check)}`;
  return [
    open > 0 && counted(open, 'warning'),
    files.length > 0 ? counted(files.length, 'file') : 'no changes',
    codeErrors?.count && newErrors(codeErrors.count),
    check
      ? `${result}${check.changedSince.length > 0 ? ' before the last change' : ''}`
      : unchecked && !codeErrors?.count && 'no checks ran',
    refusals.length > 0 && `${refusals.length} refused`,
  ]
    .filter(Boolean)
    .join(' · ')
    .replace(/^n/, 'N');
}

async function subAgentsWork(turn: TurnRecord, { subAgent, dismissed }: ReceiptSources) {
  const work: Pick<Receipt, 'warnings' | 'usage' | 'refusals' | 'gaps' | 'pins' | 'inContainer'>[] = [];
  for (const { sessionId, call, ...span } of turn.subAgents) {
    const child = await subAgent?.(sessionId);
    for (const { warnings, usage, refusals, gaps, pins, inContainer } of child ? turnsOf(child, span) : []) {
      const lifted = warnings.map((warning): Receipt['warnings'][number] => {
        const mended = warning.causes.every((cause) => turn.mended.has(cause));
        const standing = mended ? 'settled' : dismissed.has(warning.id) ? 'dismissed' : warning.standing;
        const by = warning.subAgent ?? { sessionId, title: child?.title ?? '' };
        return { ...warning, standing, callId: call.callId, step: call.step, subAgent: by };
      });
      work.push({
        warnings: lifted,
        pins,
        usage,
        gaps,
        inContainer,
        refusals: refusals.map((refusal) => ({ ...refusal, callId: call.callId })),
      });
    }
  }
  return work;
}

export async function receiptOf(turn: TurnRecord, sources: ReceiptSources, outcome = turn.outcome): Promise<Receipt> {
  const { from, through, startedAt, steps, todos, watchUsage, screenshot } = turn;
  const below = await subAgentsWork(turn, sources);
  const own = turn.warnings.map((warning): Receipt['warnings'][number] => ({
    ...warning,
    evidence: warning.evidence.slice(0, most.evidence),
    standing: !turn.isOpen(warning) ? 'settled' : sources.dismissed.has(warning.id) ? 'dismissed' : 'open',
  }));
  const warnings = [...own, ...below.flatMap((work) => work.warnings)].sort((a, b) => a.step - b.step);
  const changes = [...turn.files.values()].filter((change) => !isUndone(change));
  if (sources.versions && !turn.running) await countLines(changes, sources.versions);
  const refusals = [...turn.refusals, ...below.flatMap((work) => work.refusals)];
  const codeErrors = sources.errors.summary(turn);

  const receipt = {
    ...{ from, through, startedAt, outcome, steps, todos, watchUsage, warnings, refusals },
    request: turn.request.slice(0, 200).toWellFormed(),
    answer: turn.answer?.seq,
    worked:
      turn.ranCommand || !!screenshot || turn.files.size + turn.checks.length + refusals.length + warnings.length > 0,
    course: turn.marks.map((mark) => ({ ...mark })),
    earlierCalls: turn.calls - turn.marks.length,
    files: changes.map(
      (change): ReceiptFile => ({
        path: change.path,
        change: kindOf(change),
        by: change.by,
        ...lineCounts.get(change),
      }),
    ),
    checks: turn.checks.map(shownCheck),
    lastChecks: outcome === 'running' ? [] : await lastChecksOf(turn, sources.files),
    ...(codeErrors && { codeErrors }),
    ...(screenshot && { screenshot }),
    pins: pinsOf(
      turn,
      warnings,
      below.flatMap((work) => work.pins),
    ),
    gaps: [...new Set([...turn.gaps, ...below.flatMap((work) => work.gaps)])],
    ...([turn, ...below].some((work) => work.inContainer) && { inContainer: true }),
    durationMs: turn.endedAt - startedAt,
    usage: below.reduce((sum, work) => addUsage(sum, work.usage), turn.usage),
    unchecked: outcome !== 'running' && turn.checks.length === 0 && changes.some(({ path }) => isCode(path)),
    ranUnread: turn.ranCommand && turn.checks.length === 0,
  };
  return { ...receipt, headline: headlineOf(receipt) };
}

/** Leaves out what only a parent's audit needs. */
export const forClients = ({ ranUnread: _, warnings, ...audit }: Receipt): TurnAudit => ({
  ...audit,
  warnings: warnings.map(({ causes: _causes, breach: _breach, ...warning }) => warning),
});
