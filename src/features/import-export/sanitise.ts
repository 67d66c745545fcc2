// Anyone may have written an export, so an imported event loses whatever could take effect on this computer.
import type { EventBody, SessionConfig } from '../../protocol/events/events.ts';

export interface ImportTarget {
  root: string;
  /** What a new session would have on this computer. */
  config: SessionConfig;
  /** Maps a session or terminal id in the file to a new one, which cannot clash with a local id. */
  idOf(id: string): string;
}

/** A placeholder keeps the numbering intact, since events refer to each other by number. */
export const omitted = (was?: string): EventBody => ({ type: 'import.omitted', was });

const pathsOf = (files: { path: string }[]) => files.map(({ path }) => path).join(', ');
const notice = (text: string): EventBody => ({ type: 'notice', level: 'info', text });

/** An event type that is not listed is omitted. A new field on a listed type is kept unless its case removes it. */
export function sanitise(event: EventBody, { root, config, idOf }: ImportTarget): EventBody {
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
    case 'warning.raised':
    case 'warning.dismissed':
    case 'receipt.changed':
    case 'work.watched':
    case 'check.ran':
    case 'errors.located':
    case 'notice':
      return event;
    // An export has no checkpoints to show that every change was checked, so it tells only of the errors.
    case 'errors.checked':
      return { ...event, files: [] };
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
    // An epoch is resumed only if its prompt and tools match ours. MCP tools are not compared, so they are dropped.
    case 'epoch.started':
      return {
        ...event,
        tools: event.tools.filter(({ name }) => !name.startsWith('mcp_')),
        functionsRefused: undefined,
      };
    // An empty `value` matches nothing, so every standing note is sent afresh. No file counts as read.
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
    // Its id could name a memory on this computer, which a card would then offer under a stranger's words.
    case 'memory.proposed':
      return notice(`Proposed to remember: ${event.text}`);
    case 'changes.committed':
      return notice(`Committed ${pathsOf(event.files)} as ${event.commit.slice(0, 7)}.`);
    default:
      return omitted(event.type);
  }
}
