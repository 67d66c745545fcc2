// The fold from events to the rows of a transcript.
import { type EventOf, eventTypes, type SessionEvent } from '../events/events.ts';
import {
  type Approval,
  approvalsIn,
  type CallEntry,
  type HookRun,
  type NarrationGroup,
  placeReversal,
  type Reversal,
  type Row,
  seqOf,
  terminalOf,
} from './transcript-rows.ts';

export interface Transcript {
  rows: Row[];
  /** The events from which `rows` were folded. */
  events: SessionEvent[];
  /** The session's reverts and rewinds on any branch, since files do not go back with the conversation. */
  reversals: Reversal[];
  /** The sequence number of the latest reply. */
  step: number;
  speaker?: { model: string; dialect: string };
  metUnknown: boolean;
}

export const emptyTranscript: Transcript = { rows: [], events: [], reversals: [], step: 0, metUnknown: false };

/**
 * `events` are on the live branch. The list is copied once per batch, and a row that no event touches keeps its
 * identity, so it is not drawn again.
 */
export function foldTranscript(transcript: Transcript, events: SessionEvent[]): Transcript {
  const known = transcript.reversals.at(-1)?.seq ?? 0;
  const reversals = transcript.reversals.concat(
    events
      .filter((event) => event.type === 'files.reverted' || event.type === 'rewind.made')
      .filter(({ seq }) => seq > known),
  );
  const next = { ...transcript, rows: [...transcript.rows], events: transcript.events.concat(events), reversals };
  for (const event of events) apply(next, event);
  return next;
}

function apply(transcript: Transcript, event: SessionEvent): void {
  const { rows } = transcript;
  const key = String(event.seq);
  switch (event.type) {
    case 'user.message': {
      const { text, interjected, attachments = [], mentions } = event;
      rows.push(
        event.byAgent ? { kind: 'brief', key, text } : { kind: 'user', key, text, interjected, attachments, mentions },
      );
      break;
    }
    case 'context.pruned':
      rows.push({ kind: 'pruned', key, tokens: event.tokens });
      break;
    case 'context.compacted':
      // A compaction that replaced nothing only gave the model a newer summary, so it gets no row.
      if (event.tokens > 0) rows.push({ kind: 'compacted', key, tokens: event.tokens });
      break;
    case 'session.rewound':
      rows.push({ kind: 'rewound', key, what: 'conversation', undoes: false });
      break;
    case 'files.reverted':
    case 'rewind.made':
      placeReversal(rows, transcript.reversals, event);
      break;
    case 'changes.committed':
      rows.push({ kind: 'committed', key, commit: event.commit, paths: event.files.map(({ path }) => path) });
      break;
    case 'files.changed':
      // This event may come steps after its call and be folded twice as pages come and go, so it replaces its copy.
      changeCall(rows, event.callId, ({ changes = [], ...call }) => ({
        ...call,
        changes: [...changes.filter(({ seq }) => seq !== event.seq), event],
      }));
      break;
    case 'checkpoint.failed':
      changeCall(rows, event.callId, (call) => ({ ...call, checkpointFailure: event.cause }));
      break;
    case 'note.added':
      rows.push({ kind: 'note', key, topic: event.topic, text: event.text });
      break;
    case 'notice':
      rows.push({ kind: 'notice', key, level: event.level, text: event.text });
      break;
    case 'epoch.started': {
      const { model, dialect } = event;
      const before = transcript.speaker;
      if (before && (before.model !== model || before.dialect !== dialect)) {
        rows.push({ kind: 'model', key, model, dialect });
      }
      transcript.speaker = { model, dialect };
      break;
    }
    case 'model.replied':
      transcript.step = event.seq;
      rows.push(...replyRows(event));
      break;
    case 'tool.called':
      placeCall(transcript, event);
      break;
    case 'tool.started':
      changeCall(rows, event.callId, (call) => ({ ...call, startedAt: event.at }));
      break;
    case 'agent.started':
    case 'agent.finished':
      placeAgent(rows, event);
      break;
    case 'terminal.opened':
      changeCall(rows, event.callId, (call) => ({ ...call, terminalId: event.terminalId }));
      break;
    case 'terminal.ended':
      endCommand(rows, event.terminalId, event);
      break;
    case 'tool.finished':
      changeCall(rows, event.callId, (call) => ({ ...call, result: event }));
      if (event.tool === 'shell_input' && event.terminal?.live === false) endCommand(rows, event.terminal.id, event);
      break;
    case 'hook.started':
      if (!event.callId) rows.push({ kind: 'hook', key, run: { started: event } });
      changeCall(rows, event.callId, (call) => ({ ...call, hooks: [...(call.hooks ?? []), { started: event }] }));
      break;
    case 'hook.finished':
      finishHook(rows, event);
      break;
    case 'approval.requested':
      placeApproval(rows, event);
      break;
    case 'approval.resolved':
      resolveApproval(rows, event);
      break;
    case 'check.ran':
      // The check of a task or of `run --check` has a notice of its own.
      if (event.of) rows.push({ kind: 'check', key, ran: event });
      break;
    case 'memory.proposed':
      rows.push({ kind: 'memory', key, proposed: event });
      break;
    case 'turn.ended':
      if (event.outcome === 'interrupted') rows.push({ kind: 'interrupted', key });
      if (event.outcome === 'failed') rows.push({ kind: 'failed', key, problem: event.problem });
      break;
    default:
      if (eventTypes.has(event.type) || transcript.metUnknown) break;
      transcript.metUnknown = true;
      rows.push({
        kind: 'notice',
        key,
        level: 'info',
        text: 'Parts of this session were written by a newer Sightline and are not shown. Update to see them.',
      });
  }
}

function replyRows({ parts, seq }: EventOf<'model.replied'>): Row[] {
  const rows: Row[] = [];
  let said: NarrationGroup | undefined;
  for (const [index, part] of parts.entries()) {
    const key = `${seq}.${index}`;
    if (part.type === 'call') said?.leadsTo.push(part.callId);
    else if (!part.text.trim()) continue;
    else if (part.type === 'commentary') {
      const narration = { text: part.text.trim(), source: part.source };
      said = { kind: 'narration', key, step: seq, narration, leadsTo: [], calls: [] };
      rows.push(said);
    } else rows.push({ kind: part.type, key, text: part.text });
  }
  return rows;
}

/** Puts a call under the commentary that led to it, or the same sentence just above, or else in a new group. */
function placeCall({ rows, step }: Transcript, called: EventOf<'tool.called'>): void {
  const { narration, callId } = called;
  const ofStep = (row: Row | undefined): row is NarrationGroup => row?.kind === 'narration' && row.step === step;
  const leadsToOthers = (row: Row | undefined) =>
    ofStep(row) && row.calls.length === 0 && row.leadsTo.length > 0 && !row.leadsTo.includes(callId);
  const shares = (group: NarrationGroup) =>
    narration.source === 'channel' || narration.source === 'text'
      ? group.leadsTo.includes(callId) || group.narration.text === narration.text
      : group.narration.source === narration.source && group.narration.text === narration.text;

  // A reply's text gets its rows before its calls do, so a call is inserted before any text that followed it.
  const first = rows.findLastIndex((row) => seqOf(row) < step) + 1;
  const later = rows.slice(first).findIndex(leadsToOthers);
  const place = later < 0 ? rows.length : first + later;
  const above = rows.slice(first, place).findLast((row) => ofStep(row) && row.calls.length + row.leadsTo.length > 0);

  const call: CallEntry = { called, approvals: [] };
  if (ofStep(above) && shares(above)) rows[rows.lastIndexOf(above)] = { ...above, calls: [...above.calls, call] };
  else
    rows.splice(place, 0, { kind: 'narration', key: String(called.seq), step, narration, leadsTo: [], calls: [call] });
}

/** Searches from the end, where the calls that can still change are. */
function findCall(rows: Row[], callId: string | undefined) {
  for (let index = rows.length - 1; callId && index >= 0; index--) {
    const group = rows[index];
    if (group?.kind !== 'narration') continue;
    const call = group.calls.find(({ called }) => called.callId === callId);
    if (call) return { index, group, call };
  }
}

function changeCall(rows: Row[], callId: string | undefined, change: (call: CallEntry) => CallEntry): void {
  const found = findCall(rows, callId);
  if (!found) return;
  const { index, group, call } = found;
  rows[index] = { ...group, calls: group.calls.map((other) => (other === call ? change(call) : other)) };
}

function placeAgent(rows: Row[], event: EventOf<'agent.started'> | EventOf<'agent.finished'>): void {
  const news = event.type === 'agent.started' ? { agent: event } : { report: event };
  if (findCall(rows, event.callId)) {
    changeCall(rows, event.callId, (call) => ({ ...call, ...news }));
    return;
  }
  const index = rows.findLastIndex((row) => row.kind === 'agent' && row.agent.callId === event.callId);
  const row = rows[index];
  if (row?.kind === 'agent') rows[index] = { ...row, ...news };
  else if (news.agent) rows.push({ kind: 'agent', key: String(event.seq), agent: news.agent });
}

/** Marks each call that left the command running, back to the one that started it. */
function endCommand(rows: Row[], terminalId: string, { outcome, exitCode }: NonNullable<CallEntry['ended']>): void {
  const leftIt = (call: CallEntry) => call.result?.running && terminalOf(call) === terminalId;
  const mark = (call: CallEntry) => (leftIt(call) ? { ...call, ended: { outcome, exitCode } } : call);
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index];
    if (row?.kind !== 'narration') continue;
    if (row.calls.some(leftIt)) rows[index] = { ...row, calls: row.calls.map(mark) };
    if (row.calls.some((call) => call.terminalId === terminalId)) return;
  }
}

function finishHook(rows: Row[], result: EventOf<'hook.finished'>): void {
  const finish = (run: HookRun) => (run.started.runId === result.runId ? { ...run, result } : run);
  changeCall(rows, result.callId, (call) => ({ ...call, hooks: call.hooks?.map(finish) }));
  if (result.callId) return;
  const index = rows.findLastIndex((row) => row.kind === 'hook' && row.run.started.runId === result.runId);
  const row = rows[index];
  if (row?.kind === 'hook') rows[index] = { ...row, run: finish(row.run) };
}

/** A background command may ask long after its row has scrolled away, so that approval goes at the end. */
function placeApproval(rows: Row[], { approvalId, request, callId, seq }: EventOf<'approval.requested'>): void {
  const approval = { approvalId, request };
  const call = findCall(rows, callId)?.call;
  if (!call || call.result) rows.push({ kind: 'approval', key: String(seq), approval });
  else changeCall(rows, callId, () => ({ ...call, approvals: [...call.approvals, approval] }));
}

function resolveApproval(rows: Row[], { approvalId, decision, by }: EventOf<'approval.resolved'>): void {
  const decide = (approval: Approval) =>
    approval.approvalId === approvalId ? { ...approval, decision, ...(by && { by }) } : approval;
  const index = rows.findLastIndex((row) => approvalsIn(row).some((approval) => approval.approvalId === approvalId));
  const row = rows[index];
  if (row?.kind === 'approval') rows[index] = { ...row, approval: decide(row.approval) };
  if (row?.kind === 'narration') {
    rows[index] = { ...row, calls: row.calls.map((call) => ({ ...call, approvals: call.approvals.map(decide) })) };
  }
}
