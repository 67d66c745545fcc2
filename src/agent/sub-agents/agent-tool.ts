import { z } from 'zod';
import { standingNote } from '../../context/notes.ts';
import { resolveTarget } from '../../models/target.ts';
import type { ToolResult } from '../../protocol/events.ts';
import { modelNameSchema } from '../../protocol/models.ts';
import { Problem } from '../../protocol/problem.ts';
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts';
import { prompt } from '../../workspace/prompt-files.ts';
import { choiceBeside } from '../consult.ts';
import type { Session } from '../session.ts';
import type { Turn } from '../turn.ts';
import { lineage, rootOf, treeOf } from './lineage.ts';

const defaults = { depth: 2, running: 8 };

const schema = z.object({
  prompt: z.string().regex(/\S/),
  kind: z.string().optional(),
  model: modelNameSchema.optional(),
  background: z.boolean().optional(),
  id: z.string().optional(),
});
type Args = z.infer<typeof schema>;

const refusal = (section: string, values: Record<string, unknown>) =>
  new ToolError(prompt('tools/agent', section, values), 'not started');

/** The `agent` tool, unless the session is already as deep as sub-agents may go. */
export function agentTools(turn: Turn): Tool[] {
  if (lineage(turn.session).length > (turn.bench.settings().agents?.depth ?? defaults.depth)) return [];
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
  const most = turn.bench.settings().agents?.running ?? defaults.running;
  if (treeOf(rootOf(session)).filter((other) => other.parent && other.busy).length >= most)
    throw refusal('too-many', { most });

  const child = args.id ? earlierChild(session, args.id) : newChild(turn, args, callId);
  const background = args.background ?? false;
  log.append({ type: 'agent.started', callId, childId: child.log.id, background });
  const brief = { callId, text: args.prompt, attended };
  if (!background) return delegation.run(child, brief);
  delegation.runInBackground(child, brief);
  return { status: 'ok', output: prompt('tools/agent', 'started', { id: child.log.id }), outcome: 'in the background' };
}

function earlierChild(session: Session, id: string): Session {
  const child = session.bench.ledger.summary(id)?.parentId === session.log.id && session.host.session(id);
  if (!child) throw refusal('unknown-id', { id });
  if (child.busy) throw refusal('still-working', { id });
  return child;
}

function newChild(turn: Turn, args: Args, callId: string): Session {
  const { session, log, bench } = turn;
  const kinds = turn.agentKinds();
  const kind = kinds.find(({ name }) => name === (args.kind?.toLowerCase() ?? 'general'));
  if (!kind) throw refusal('unknown-kind', { kind: args.kind, kinds: kinds.map(({ name }) => name).join(', ') });

  const { config } = log.state;
  const named = args.model ?? kind.model;
  const model = named ? choiceBeside(config.model, named) : config.model;
  if (model) resolveTarget(model, bench.settings());
  const child = session.host.create({
    config: model === config.model ? config : { mode: config.mode, model },
    parent: { sessionId: log.id, callId, kind: kind.name, readOnly: kind.readOnly ?? false },
    worktree: log.state.worktree,
  });
  child.log.append(standingNote('sub-agent', { text: kind.body }));
  return child;
}
