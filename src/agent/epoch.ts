import { isDeepStrictEqual } from 'node:util';
import { routeDialect, systemPrompt } from '../models/dialects.ts';
import type { ModelTarget } from '../models/target.ts';
import type { EventBody, EventOf } from '../protocol/events.ts';
import { specOf } from '../tools/tool-spec.ts';
import type { Turn } from './turn.ts';

type Epoch = Extract<EventBody, { type: 'epoch.started' }>;

/** Returns the epoch in which the next request belongs, starting one when the head of the request has to change. */
export function enterEpoch(turn: Turn, target: ModelTarget, repair?: Partial<Epoch>): Epoch {
  const { config, epoch: current } = turn.log.state;
  const { name: model, vision, contextWindow } = target.info;
  const { dialect } = routeDialect(turn.dialects(), model, config.dialect);
  // A model whose server has refused function calling keeps the text encoding.
  const forcedText = current?.functionsRefused && current.model === model;
  const head = {
    model,
    dialect: dialect.name,
    system: systemPrompt(dialect),
    tools: turn.bench.tools.filter((tool) => dialect.offers(tool.name)).map(specOf),
    encoding: forcedText ? 'text' : dialect.encoding,
    functionsRefused: forcedText || undefined,
    vision,
    contextWindow,
  } as const;

  const reason = repair ? 'repair' : current ? changeFrom(current, head) : 'start';
  if (current && !reason) return current;
  const epoch: Epoch = { type: 'epoch.started', reason: reason ?? 'start', ...head, ...repair };
  turn.log.append(epoch);
  return epoch;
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
