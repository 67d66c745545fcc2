// The fold from events to where a session stands. The engine and the window both use it.
import type { EventOf, SessionConfig, SessionEvent, Todo } from './events.ts';
import { addUsage, noUsage, promptTokens, type Usage } from './models.ts';

export interface SessionState {
  seq: number;
  updatedAt: number;
  title: string;
  config: SessionConfig;
  /** Present while a turn runs. */
  turn?: { startedAt: number; steps: number };
  lastOutcome?: EventOf<'turn.ended'>['outcome'];
  queue: EventOf<'input.queued'>[];
  approvals: EventOf<'approval.requested'>[];
  /** Calls that are announced and have no result yet. */
  openCalls: EventOf<'tool.called'>[];
  /** The ids of those that have begun to run. */
  startedCalls: string[];
  epoch?: EventOf<'epoch.started'>;
  /** Why the next request must begin a new epoch. */
  epochDue?: EventOf<'epoch.started'>['reason'];
  todos: Todo[];
  grants: string[];
  usage: Usage;
  /** The size of the conversation after the last step, by the provider's count. */
  contextTokens: number;
  calls: { total: number; byModel: number };
}

export const emptySessionState: SessionState = {
  seq: 0,
  updatedAt: 0,
  title: '',
  config: { mode: 'ask' },
  queue: [],
  approvals: [],
  openCalls: [],
  startedCalls: [],
  todos: [],
  grants: [],
  usage: noUsage,
  contextTokens: 0,
  calls: { total: 0, byModel: 0 },
};

export function foldSessionState(state: SessionState, event: SessionEvent): SessionState {
  return { ...state, ...changes(state, event), seq: event.seq, updatedAt: event.at };
}

function changes(state: SessionState, event: SessionEvent): Partial<SessionState> {
  switch (event.type) {
    case 'session.created':
    case 'session.configured':
      return { config: event.config };
    case 'session.titled':
      return { title: event.title };
    case 'input.queued': {
      const index = state.queue.findIndex((input) => input.inputId === event.inputId);
      return { queue: index < 0 ? [...state.queue, event] : state.queue.with(index, event) };
    }
    case 'input.removed':
    case 'user.message':
      return { queue: state.queue.filter((input) => input.inputId !== event.inputId) };
    case 'turn.started':
      return { turn: { startedAt: event.at, steps: 0 } };
    case 'turn.ended':
      return { turn: undefined, lastOutcome: event.outcome };
    case 'epoch.started':
      return { epoch: event, epochDue: undefined };
    case 'context.pruned':
      return { epochDue: 'prune' };
    case 'context.compacted':
      return { epochDue: event.tokens > 0 ? 'compaction' : (state.epochDue ?? 'summary') };
    case 'session.rewound':
      return { epochDue: 'rewind' };
    case 'model.replied':
      return {
        turn: state.turn && { ...state.turn, steps: state.turn.steps + 1 },
        usage: addUsage(state.usage, event.usage),
        contextTokens: promptTokens(event.usage) + event.usage.output || state.contextTokens,
      };
    case 'model.consulted':
      return { usage: addUsage(state.usage, event.usage) };
    case 'tool.called':
      return {
        openCalls: [...state.openCalls, event],
        calls: {
          total: state.calls.total + 1,
          byModel: state.calls.byModel + (event.narration.source === 'derived' ? 0 : 1),
        },
      };
    case 'tool.started':
      return { startedCalls: [...state.startedCalls, event.callId] };
    case 'tool.finished':
      return {
        openCalls: state.openCalls.filter((call) => call.callId !== event.callId),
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

export type SessionStatus = 'idle' | 'running' | 'waiting' | 'failed';

export function statusOf(state: SessionState): SessionStatus {
  if (state.approvals.length > 0) return 'waiting';
  if (state.turn) return 'running';
  return state.lastOutcome === 'failed' ? 'failed' : 'idle';
}

/** A row of the sidebar. */
export interface SessionSummary {
  id: string;
  project: string;
  title: string;
  status: SessionStatus;
  updatedAt: number;
}
