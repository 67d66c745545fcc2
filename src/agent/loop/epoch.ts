import { isDeepStrictEqual } from 'node:util';
import { currentMcpTools } from '../../mcp/offer.ts';
import { routeDialect, systemPrompt } from '../../models/dialects/dialects.ts';
import type { ModelTarget } from '../../models/target.ts';
import type { EventBody, EventOf } from '../../protocol/events/events.ts';
import type { Tool } from '../../tools/tool.ts';
import { specOf } from '../../tools/tool-spec.ts';
import type { Turn } from './turn.ts';

type Epoch = Extract<EventBody, { type: 'epoch.started' }>;

/** Starts a new epoch if the next request cannot extend the last. */
export function enterEpoch(turn: Turn, target: ModelTarget, repair?: Partial<Epoch>): void {
  const { config, epoch: current, epochDue } = turn.log.state;
  const { name: model, vision, contextWindow } = target.info;
  const { dialect } = routeDialect(turn.dialects(), model, config.dialect);
  // A model whose server has refused function calling keeps the text encoding.
  const forcedText = current?.functionsRefused && current.model === model;
  const offered = (tools: Tool[]) => tools.filter((tool) => dialect.offers(tool.name)).map(specOf);
  const head = {
    model,
    dialect: dialect.name,
    system: systemPrompt(dialect),
    tools: offered(turn.tools()),
    encoding: forcedText ? 'text' : dialect.encoding,
    functionsRefused: forcedText || undefined,
    vision,
    contextWindow,
  } as const;

  const reason = repair ? 'repair' : current ? (changeFrom(current, head) ?? epochDue) : 'start';
  if (!reason) return;
  const tools = offered(turn.tools(currentMcpTools(turn, contextWindow)));
  turn.log.append({ type: 'epoch.started', reason, ...head, tools, ...repair });
}

function changeFrom(
  current: EventOf<'epoch.started'>,
  head: Omit<Epoch, 'type' | 'reason'>,
): Epoch['reason'] | undefined {
  const differs = (...fields: (keyof typeof head)[]) =>
    fields.some((field) => !isDeepStrictEqual(current[field], head[field]));
  if (differs('model', 'vision', 'contextWindow')) return 'model';
  if (differs('dialect', 'system', 'encoding')) return 'dialect';
  return differs('tools') ? 'tools' : undefined;
}
