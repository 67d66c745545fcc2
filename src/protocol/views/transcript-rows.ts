// The rows of a transcript, and which of them each level of detail shows.

import type { ApprovalRequest, Decision } from '../events/approvals.ts';
import type { Attachment, Mention } from '../events/attachments.ts';
import type { EventOf, Narration } from '../events/events.ts';
import type { ProblemData } from '../problem.ts';

export type Reversal = EventOf<'files.reverted'> | EventOf<'rewind.made'>;

/** Whether this event restores what a revert or a rewind took away. Undoing such an event is a reversal again. */
export function undoesReversal(reversals: Reversal[], { undoes }: Reversal): boolean {
  const undone = reversals.find(({ seq }) => seq === undoes);
  return undone !== undefined && !undoesReversal(reversals, undone);
}

export function placeReversal(rows: Row[], reversals: Reversal[], event: Reversal): void {
  const { seq } = event;
  const undoes = undoesReversal(reversals, event);
  if (event.type === 'files.reverted') {
    rows.push({ kind: 'reverted', key: String(seq), seq, undoes, paths: event.files.map(({ path }) => path) });
    return;
  }
  // A rewind is stored as several events but shown as one row, which replaces the row of its first event.
  const { rewound, reverted } = event;
  const key = String(rewound ?? reverted);
  const index = rows.findLastIndex((row) => row.key === key);
  const what = rewound ? (reverted ? 'both' : 'conversation') : 'files';
  if (index >= 0) rows[index] = { kind: 'rewound', key, what, undoes, made: seq };
}

export interface Approval {
  approvalId: string;
  request: ApprovalRequest;
  /** The decision is absent while the approval waits. */
  decision?: Decision;
  /** The client that answered. */
  by?: string;
}

export interface HookRun {
  started: EventOf<'hook.started'>;
  result?: EventOf<'hook.finished'>;
}

export interface CallEntry {
  called: EventOf<'tool.called'>;
  startedAt?: number;
  terminalId?: string;
  /** How its command has ended, if that was still running when the call returned. */
  ended?: { outcome: string; exitCode?: number };
  /** The sub-agent that the call set to work. */
  agent?: EventOf<'agent.started'>;
  report?: EventOf<'agent.finished'>;
  approvals: Approval[];
  hooks?: HookRun[];
  result?: EventOf<'tool.finished'>;
  changes?: EventOf<'files.changed'>[];
  /** Says why the checkpoint failed, which leaves the call's changes unknown. */
  checkpointFailure?: string;
}

/** Returns the terminal that a call opened or sent input to. */
export const terminalOf = ({ terminalId, called }: CallEntry): string | undefined =>
  terminalId ?? (called.tool === 'shell_input' && typeof called.args.id === 'string' ? called.args.id : undefined);

/** One sentence of narration, and the calls made under it. */
export interface NarrationGroup {
  kind: 'narration';
  key: string;
  /** The sequence number of the reply that it belongs to. */
  step: number;
  narration: Narration;
  /** For commentary, the calls that followed it in the reply. */
  leadsTo: string[];
  calls: CallEntry[];
}

/** A row's `key` is unique, and begins with the sequence number of the event that made it. */
export type Row =
  | NarrationGroup
  | { kind: 'user'; key: string; text: string; interjected: boolean; attachments: Attachment[]; mentions?: Mention[] }
  | { kind: 'brief' | 'answer' | 'reasoning'; key: string; text: string }
  | { kind: 'note'; key: string; topic: string; text: string }
  | { kind: 'notice'; key: string; level: 'info' | 'warning'; text: string }
  | { kind: 'model'; key: string; model: string; dialect: string }
  | { kind: 'approval'; key: string; approval: Approval }
  | { kind: 'pruned' | 'compacted'; key: string; tokens: number }
  /** With `undoes`, it brought back what an earlier rewind had taken away. `made` is its `rewind.made` event. */
  | { kind: 'rewound'; key: string; what: 'conversation' | 'files' | 'both'; undoes: boolean; made?: number }
  | { kind: 'reverted'; key: string; seq: number; undoes: boolean; paths: string[] }
  | { kind: 'hook'; key: string; run: HookRun }
  | { kind: 'committed'; key: string; commit: string; paths: string[] }
  | { kind: 'check'; key: string; ran: EventOf<'check.ran'> }
  /** A sub-agent that no call set to work, such as that of `/review`. */
  | { kind: 'agent'; key: string; agent: EventOf<'agent.started'>; report?: EventOf<'agent.finished'> }
  | { kind: 'memory'; key: string; proposed: EventOf<'memory.proposed'> }
  | { kind: 'interrupted'; key: string }
  | { kind: 'failed'; key: string; problem?: ProblemData };

export type ShownRow = Row | { kind: 'reads'; key: string; groups: NarrationGroup[] };

export const seqOf = ({ key }: { key: string }): number => Number.parseInt(key, 10);

/** The event that orders a row among the steps: a call's own event comes after that of the reply which made it. */
export function stepOf(row: ShownRow): number {
  const first = row.kind === 'reads' ? row.groups[0] : row;
  return (first?.kind === 'narration' && first.step) || seqOf(row);
}

export type Detail = 'narration' | 'actions' | 'everything';

const readingTools = new Set(['read', 'grep', 'search', 'glob']);

/** A read that failed or asked the user keeps a row of its own. */
const isPlainRead = ({ called, approvals, result }: CallEntry): boolean =>
  readingTools.has(called.tool) && approvals.length === 0 && (!result || result.status === 'ok');

const onlyReads = (row: Row): row is NarrationGroup =>
  row.kind === 'narration' && row.calls.length > 0 && row.calls.every(isPlainRead);

/** A long run of reads breaks at fixed event numbers, so that its rows are the same whichever pages are loaded. */
function isFull(groups: NarrationGroup[], next: NarrationGroup): boolean {
  const stretch = (group?: NarrationGroup) => Math.floor((group?.step ?? 0) / 64);
  return groups.length >= 8 && stretch(groups.at(-1)) !== stretch(next);
}

/** Below `everything`, reasoning and notes are left out and each run of reads becomes one row. */
export function rowsAt(rows: Row[], detail: Detail): ShownRow[] {
  if (detail === 'everything') return rows;
  const shown: ShownRow[] = [];
  for (const row of rows) {
    if (row.kind === 'reasoning' || row.kind === 'note') continue;
    const last = shown.at(-1);
    if (!onlyReads(row)) shown.push(row);
    else if (last?.kind === 'reads' && !isFull(last.groups, row)) last.groups.push(row);
    else shown.push({ kind: 'reads', key: row.key, groups: [row] });
  }
  return shown;
}

export const callsIn = (row: ShownRow): CallEntry[] =>
  (row.kind === 'reads' ? row.groups : row.kind === 'narration' ? [row] : []).flatMap((group) => group.calls);

export function approvalsIn(row: ShownRow): Approval[] {
  if (row.kind === 'approval') return [row.approval];
  return callsIn(row).flatMap((call) => call.approvals);
}
