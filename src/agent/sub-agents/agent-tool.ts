import { z } from 'zod';
import { standingNote } from '../../context/notes.ts';
import { type AgentKind, builtInKinds, modelMeant } from '../../extensions/agent-kinds.ts';
import { resolveTarget } from '../../models/target.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { modelNameSchema } from '../../protocol/events/models.ts';
import { Problem } from '../../protocol/problem.ts';
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts';
import type { Turn } from '../loop/turn.ts';
import { choiceBeside } from '../session/consult.ts';
import { lineage, modeOf, rootOf, treeOf } from '../session/lineage.ts';
import type { Session } from '../session/session.ts';
import { titleFrom } from '../session/title.ts';

const defaults = { depth: 2, running: 8 };

/** By root session, the sub-agents that are being created. They count against the limit already. */
const starting = new WeakMap<Session, number>();

const schema = z.object({
  prompt: z.string().regex(/\S/),
  kind: z.string().optional(),
  model: modelNameSchema.optional(),
  background: z.boolean().optional(),
  worktree: z.boolean().optional(),
  id: z.string().optional(),
});
type Args = z.infer<typeof schema>;

const refusal = (section: string, values: Record<string, unknown>) =>
  new ToolError(prompt('tools/agent', section, values), 'not started');

/** The `agent` tool, unless the session is already as deep as sub-agents may go. */
export function agentTools(turn: Turn): Tool[] {
  if (lineage(turn.session).length > (turn.workdir.settings().agents?.depth ?? defaults.depth)) return [];
  const tool = defineTool({
    name: 'agent',
    schema,
    access: 'delegate',
    subject: (args) => args.prompt?.trim().split('\n')[0] ?? '',
    prepare: (args, { callId }) => ({
      action: { type: 'none' },
      run: () =>
        delegate(turn, args, callId).catch((error) => {
          throw error instanceof Problem ? refusal('cannot-start', { cause: error.message }) : error;
        }),
    }),
  });
  return [tool];
}

async function delegate(turn: Turn, args: Args, callId: string): Promise<ToolResult> {
  const { session, log, delegation, attended } = turn;
  const kinds = [...(await builtInKinds()), ...turn.setup.agentKinds];
  turn.signal.throwIfAborted();
  const most = turn.workdir.settings().agents?.running ?? defaults.running;
  const root = rootOf(session);
  const others = starting.get(root) ?? 0;
  if (others + treeOf(root).filter((other) => other.parent && other.busy).length >= most)
    throw refusal('too-many', { most });

  starting.set(root, others + 1);
  let child: Session;
  try {
    child = args.id ? earlierChild(session, args.id) : await newChild(turn, kinds, args, callId);
  } finally {
    starting.set(root, (starting.get(root) ?? 1) - 1);
  }
  turn.signal.throwIfAborted();
  const background = args.background ?? false;
  log.append({ type: 'agent.started', callId, childId: child.log.id, background });
  const brief = { callId, text: args.prompt, attended };
  if (!background) return delegation.run(child, brief);
  delegation.runInBackground(child, brief);
  return { status: 'ok', output: prompt('tools/agent', 'started', { id: child.log.id }), outcome: 'in the background' };
}

function earlierChild(session: Session, id: string): Session {
  const child = session.workdir.ledger.summary(id)?.parentId === session.log.id && session.host.session(id);
  if (!child) throw refusal('unknown-id', { id });
  if (child.busy) throw refusal('still-working', { id });
  // One that was imported has no model yet.
  if (!child.log.state.config.model) child.log.append({ type: 'session.configured', config: session.log.state.config });
  return child;
}

async function newChild(turn: Turn, kinds: AgentKind[], args: Args, callId: string): Promise<Session> {
  const { session, log, workdir } = turn;
  const kind = kinds.findLast(({ name }) => name === (args.kind?.toLowerCase() ?? 'general'));
  if (!kind) throw refusal('unknown-kind', { kind: args.kind, kinds: kinds.map(({ name }) => name).join(', ') });

  const { config } = log.state;
  const named = args.model ?? modelMeant(kind.model, config.model?.name);
  const model = named ? choiceBeside(config.model, named) : config.model;
  if (model) resolveTarget(model, workdir.settings());
  const { readOnly, tools, withoutTools } = kind;
  const origin = {
    config: model === config.model ? config : { mode: config.mode, model },
    parent: { sessionId: log.id, callId, kind: kind.name, readOnly, tools, withoutTools },
    worktree: log.state.worktree,
  };
  const ownWorktree = args.worktree && !kind.readOnly && modeOf(session) !== 'plan';
  const child = ownWorktree
    ? await session.host.worktrees.start(origin, titleFrom(args.prompt))
    : session.host.create(origin);
  child.log.append(standingNote('sub-agent', { text: kind.body }));
  return child;
}
