// Sessions as the trees that their sub-agents make.
import { addUsage, noUsage, type Usage } from '../../src/protocol/events/models.ts';
import { awaitsUser, type TerminalInfo } from '../../src/protocol/terminals.ts';
import type { SessionStatus, SessionSummary } from '../../src/protocol/views/session-state.ts';

export interface SessionNode {
  session: SessionSummary;
  /** The sub-agents are in the order in which they were started. */
  children: SessionNode[];
  /** The status, steps and usage include those of all sub-agents. */
  status: SessionStatus;
  steps: number;
  usage: Usage;
  /** The commands that have not ended, and those of them that wait for the user to type. */
  commands: TerminalInfo[];
  prompts: TerminalInfo[];
}

export interface Forest {
  /** The roots are newest first, and leave out the attempts of tasks. */
  roots: SessionNode[];
  nodes: Map<string, SessionNode>;
}

export const isBusy = ({ status }: { status: SessionStatus }): boolean => status === 'running' || status === 'waiting';

export function forestOf(sessions: SessionSummary[], terminals: TerminalInfo[]): Forest {
  const live = Map.groupBy(
    terminals.filter(({ state }) => state !== 'exited'),
    ({ sessionId }) => sessionId,
  );
  const byParent = Map.groupBy(sessions, ({ parentId }) => parentId);
  const nodes = new Map<string, SessionNode>();
  const grow = (session: SessionSummary): SessionNode => {
    const children = (byParent.get(session.id) ?? []).sort((a, b) => a.createdAt - b.createdAt).map(grow);
    const parts = [session, ...children];
    const busiest = parts.find(({ status }) => status === 'waiting') ?? parts.find(isBusy) ?? session;
    const own = live.get(session.id) ?? [];
    const prompts = [
      ...own.filter((one) => awaitsUser(one, isBusy(session))),
      ...children.flatMap((child) => child.prompts),
    ];
    const node = {
      session,
      children,
      status: isBusy(busiest) && prompts.length > 0 ? 'waiting' : busiest.status,
      commands: [...own, ...children.flatMap((child) => child.commands)],
      prompts,
      steps: parts.reduce((sum, { steps }) => sum + steps, 0),
      usage: parts.map(({ usage }) => usage).reduce(addUsage, noUsage),
    };
    nodes.set(session.id, node);
    return node;
  };
  const tops = (byParent.get(undefined) ?? []).sort((a, b) => b.updatedAt - a.updatedAt).map(grow);
  return { roots: tops.filter(({ session }) => !session.taskId), nodes };
}

/** Returns the sessions from the root down to this one. */
export function pathTo(nodes: Forest['nodes'], id: string | undefined): SessionNode[] {
  const node = id && nodes.get(id);
  return node ? [...pathTo(nodes, node.session.parentId), node] : [];
}
