// The fold from events to where a session stands. The engine and the window both use it.
import type { ReceiptLine } from '../events/audit.ts';
import { answerOf } from '../events/conversation.ts';
import type { EventOf, Parent, SessionConfig, SessionEvent, Todo, Worktree } from '../events/events.ts';
import { addUsage, noUsage, promptTokens, type Usage } from '../events/models.ts';
import type { Runner } from '../events/runner.ts';
import type { ProblemData } from '../problem.ts';
import { afterEnd, afterResult, commandsEnded, type LeftRunning } from './left-running.ts';

/** The ledger caches this fold, so raise this whenever the same events would fold to another state. */
export const stateVersion = 3;

export interface SessionState {
  seq: number;
  updatedAt: number;
  title: string;
  archived?: boolean;
  config: SessionConfig;
  createdAt: number;
  parent?: Parent;
  worktree?: Worktree;
  taskId?: string;
  /** Present while a turn runs. */
  turn?: { startedAt: number; steps: number; runner?: Runner };
  lastOutcome?: EventOf<'turn.ended'>['outcome'];
  lastProblem?: ProblemData;
  /** These three describe the last turn: its answer, its latest call's narration, and the files that it changed. */
  answer: string;
  sentence: string;
  changedFiles: string[];
  receipt?: ReceiptLine;
  steps: number;
  queue: EventOf<'input.queued'>[];
  /** The messages handed back to the composer since the user's last input. `seq` is the event that returned each. */
  returned: EventOf<'input.queued'>[];
  queuedNotes: EventOf<'note.queued'>[];
  approvals: EventOf<'approval.requested'>[];
  /** Calls that are announced and have no result yet. */
  openCalls: EventOf<'tool.called'>[];
  /** The ids of the open calls that have begun to run. */
  startedCalls: string[];
  leftRunning: LeftRunning[];
  epoch?: EventOf<'epoch.started'>;
  /** Why the next request must begin a new epoch. */
  epochDue?: EventOf<'epoch.started'>['reason'];
  todos: Todo[];
  grants: string[];
  usage: Usage;
  /** The size of the conversation after the last step, by the provider's count. */
  contextTokens: number;
  /** The conversation has been pruned, compacted or rewound since that count. */
  contextOutdated?: boolean;
}

export const emptySessionState: SessionState = {
  seq: 0,
  updatedAt: 0,
  title: '',
  config: { mode: 'ask' },
  createdAt: 0,
  answer: '',
  sentence: '',
  changedFiles: [],
  steps: 0,
  queue: [],
  returned: [],
  queuedNotes: [],
  approvals: [],
  openCalls: [],
  startedCalls: [],
  leftRunning: [],
  todos: [],
  grants: [],
  usage: noUsage,
  contextTokens: 0,
};

export function foldSessionState(state: SessionState, event: SessionEvent): SessionState {
  const updatedAt = keepsListPosition(event) ? state.updatedAt : event.at;
  return { ...state, ...changes(state, event), seq: event.seq, updatedAt };
}

/** Naming, archiving or looking over a session does not move it in the list, nor does the end of a command that it left. */
const keepsListPosition = (event: SessionEvent) =>
  event.type === 'session.titled' ||
  event.type === 'session.archived' ||
  event.type === 'terminal.ended' ||
  event.type === 'receipt.changed' ||
  event.type === 'warning.dismissed' ||
  (event.type === 'model.consulted' && event.purpose === 'title');

function changes(state: SessionState, event: SessionEvent): Partial<SessionState> {
  switch (event.type) {
    case 'session.created':
      return {
        config: event.config,
        parent: event.parent,
        worktree: event.worktree,
        taskId: event.taskId,
        createdAt: event.at,
      };
    case 'session.configured':
      return { config: event.config };
    case 'session.titled':
      return { title: event.title };
    case 'session.archived':
      return { archived: event.archived };
    case 'input.queued': {
      const index = state.queue.findIndex((input) => input.inputId === event.inputId);
      const queue = index < 0 ? [...state.queue, event] : state.queue.with(index, event);
      // A parent agent's message must not clear the user's returned messages, which they may not have seen yet.
      return { queue, returned: event.byAgent ? state.returned.filter(({ byAgent }) => !byAgent) : [] };
    }
    case 'input.removed':
    case 'user.message': {
      const isIt = ({ inputId }: { inputId: string }) => inputId === event.inputId;
      const back = event.type === 'input.removed' && event.returned ? state.queue.filter(isIt) : [];
      return {
        queue: state.queue.filter((input) => !isIt(input)),
        returned: [...state.returned, ...back.map((input) => ({ ...input, seq: event.seq }))],
      };
    }
    case 'turn.started':
      return {
        turn: { startedAt: event.at, steps: 0, runner: event.runner },
        answer: '',
        sentence: '',
        changedFiles: [],
        receipt: undefined,
        archived: undefined,
      };
    case 'turn.ended':
      return { turn: undefined, lastOutcome: event.outcome, lastProblem: event.problem, receipt: event.receipt };
    case 'receipt.changed':
      return { receipt: event.receipt };
    case 'note.queued':
      return { queuedNotes: [...state.queuedNotes, event] };
    case 'note.added':
      if (event.topic === commandsEnded) return { leftRunning: state.leftRunning.filter(({ ended }) => !ended) };
      return { queuedNotes: state.queuedNotes.filter(({ seq }) => seq !== event.queued) };
    case 'epoch.started':
      return { epoch: event, epochDue: undefined };
    case 'context.pruned':
      return { epochDue: 'prune', contextOutdated: true };
    case 'context.compacted':
      return { epochDue: event.tokens > 0 ? 'compaction' : (state.epochDue ?? 'summary'), contextOutdated: true };
    case 'session.rewound':
      return { epochDue: 'rewind', contextOutdated: true, queuedNotes: [] };
    case 'files.changed':
      return { changedFiles: withPaths(state.changedFiles, event.files) };
    case 'session.forked':
      return {
        usage: noUsage,
        leftRunning: [],
        taskId: undefined,
        archived: undefined,
      };
    case 'model.replied':
      return {
        turn: state.turn && { ...state.turn, steps: state.turn.steps + 1 },
        steps: state.steps + 1,
        answer: answerOf(event.parts),
        usage: addUsage(state.usage, event.usage),
        contextTokens: promptTokens(event.usage) + event.usage.output || state.contextTokens,
        contextOutdated: promptTokens(event.usage) > 0 ? undefined : state.contextOutdated,
      };
    case 'model.consulted':
      return { usage: addUsage(state.usage, event.usage) };
    case 'tool.called':
      return {
        openCalls: [...state.openCalls, event],
        sentence: event.narration.text,
      };
    case 'tool.started':
      return { startedCalls: [...state.startedCalls, event.callId] };
    case 'terminal.ended':
      return { leftRunning: afterEnd(state.leftRunning, event) };
    case 'tool.finished':
      return {
        leftRunning: afterResult(state.leftRunning, event, {
          command: state.openCalls.find(({ callId }) => callId === event.callId)?.subject ?? '',
          pid: state.turn?.runner?.pid,
        }),
        openCalls: state.openCalls.filter((call) => call.callId !== event.callId),
        changedFiles: withPaths(state.changedFiles, event.diffs),
        startedCalls: state.startedCalls.filter((callId) => callId !== event.callId),
      };
    case 'approval.requested':
      return { approvals: [...state.approvals, event] };
    case 'approval.resolved':
      return { approvals: state.approvals.filter((approval) => approval.approvalId !== event.approvalId) };
    case 'grants.changed':
      return { grants: event.rules };
    case 'todos.updated':
      return { todos: event.todos };
    default:
      return {};
  }
}

const withPaths = (paths: string[], files: { path: string }[] = []) =>
  files.length > 0 ? [...new Set([...paths, ...files.map(({ path }) => path)])] : paths;

export type SessionStatus = 'idle' | 'running' | 'waiting' | 'failed';

export function statusOf(state: SessionState): SessionStatus {
  if (state.approvals.length > 0) return 'waiting';
  if (state.turn) return 'running';
  return state.lastOutcome === 'failed' ? 'failed' : 'idle';
}

/** A row of the sidebar, and what a parent's card shows of a sub-agent. */
export interface SessionSummary {
  id: string;
  project: string;
  title: string;
  archived?: boolean;
  status: SessionStatus;
  createdAt: number;
  updatedAt: number;
  parentId?: string;
  kind?: string;
  /** The branch of its worktree. */
  branch?: string;
  /** The task of which it is an attempt. */
  taskId?: string;
  /** The sentence of its latest call. */
  sentence: string;
  /** Of its last turn. While that runs, it is present only once there is a warning. */
  receipt?: ReceiptLine;
  steps: number;
  /** The session's own usage, without that of its sub-agents. */
  usage: Usage;
  /** The ids of its approvals that wait for the user. */
  approvals: string[];
}

const longestSentence = 300;

export function summaryOf(id: string, project: string, state: SessionState): SessionSummary {
  const { title, archived, createdAt, updatedAt, parent, steps, usage } = state;
  return {
    id,
    project,
    title,
    archived,
    status: statusOf(state),
    createdAt,
    updatedAt,
    parentId: parent?.sessionId,
    kind: parent?.kind,
    branch: state.worktree?.branch,
    taskId: state.taskId,
    sentence: state.sentence.slice(0, longestSentence),
    receipt: state.receipt,
    steps,
    usage,
    approvals: state.approvals.map(({ approvalId }) => approvalId),
  };
}
