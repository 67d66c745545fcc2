// Anyone may have written an export. This keeps the story that an event tells, and takes away what it could do here.
import type { EventBody, SessionConfig } from '../../protocol/events/events.ts';

export interface Arrival {
  root: string;
  /** What a new session would have on this computer. */
  config: SessionConfig;
  /** The id that a session or a terminal of the file has here, which is never that of another. */
  idOf(id: string): string;
}

/** It keeps the place of an event, since others refer to events by number. */
export const omitted = (was?: string): EventBody => ({ type: 'import.omitted', was });

const pathsOf = (files: { path: string }[]) => files.map(({ path }) => path).join(', ');
const notice = (text: string): EventBody => ({ type: 'notice', level: 'info', text });

/** A type that is not named here is omitted. A field that is added to one of these is kept, unless its case says not. */
export function disarm(event: EventBody, { root, config, idOf }: Arrival): EventBody {
  switch (event.type) {
    case 'session.titled':
    case 'input.queued':
    case 'input.removed':
    case 'turn.ended':
    case 'user.message':
    case 'note.queued':
    case 'model.consulted':
    case 'tool.called':
    case 'tool.started':
    case 'agent.finished':
    case 'approval.requested':
    case 'summary.revised':
    case 'pin.removed':
    case 'context.pruned':
    case 'context.compacted':
    case 'session.rewound':
    case 'hook.started':
    case 'hook.finished':
    case 'todos.updated':
    case 'notice':
      return event;
    case 'session.created':
      // A sub-agent is left with no model, so that it takes the one that its parent has when it follows up.
      return {
        type: event.type,
        project: root,
        config: event.parent ? { mode: config.mode } : config,
        parent: event.parent,
      };
    case 'turn.started':
      return { type: event.type };
    case 'terminal.opened':
    case 'terminal.ended':
      return { ...event, terminalId: idOf(event.terminalId) };
    case 'session.forked':
      return { ...event, from: idOf(event.from) };
    case 'agent.started':
      return { ...event, childId: idOf(event.childId) };
    // An epoch goes on only while its prompt and tools are ours, but MCP tools are taken on its word.
    case 'epoch.started':
      return {
        ...event,
        tools: event.tools.filter(({ name }) => !name.startsWith('mcp_')),
        functionsRefused: undefined,
      };
    // With no value to match, the place, the mode and the instructions are all told afresh. No file counts as read.
    case 'note.added':
      return { ...event, value: event.value === undefined ? undefined : '', seen: undefined };
    case 'tool.finished': {
      const terminal = event.terminal && { ...event.terminal, id: idOf(event.terminal.id) };
      return { ...event, seen: undefined, terminal };
    }
    // A provider's own items would be sent in place of the parts that the user is shown.
    case 'model.replied':
      return { ...event, native: undefined, request: undefined };
    case 'approval.resolved': {
      const { decision } = event;
      return {
        ...event,
        decision: decision.verdict === 'allow' ? { verdict: 'allow', text: decision.text } : decision,
      };
    }
    case 'pin.set':
      return { ...event, rules: [] };
    case 'rewind.made':
      return event.rewound ? { ...event, reverted: undefined } : omitted(event.type);
    case 'files.reverted':
      return notice(`${event.undoes ? 'Took back a revert of' : 'Reverted changes to'} ${pathsOf(event.files)}.`);
    case 'changes.committed':
      return notice(`Committed ${pathsOf(event.files)} as ${event.commit.slice(0, 7)}.`);
    default:
      return omitted(event.type);
  }
}
