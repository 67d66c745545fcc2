import { complete } from '../models/complete.ts';
import { resolveTarget } from '../models/target.ts';
import { answerOf, type Purpose } from '../protocol/conversation.ts';
import { sameProvider } from '../protocol/model-names.ts';
import type { ModelChoice } from '../protocol/models.ts';
import type { SessionLog } from './session-log.ts';
import type { Workbench } from './workbench.ts';

/** A model named in the settings is reached at the session's own address when they share a provider. */
export function choiceBeside(current: ModelChoice | undefined, name: string): ModelChoice {
  if (current?.name === name) return current;
  return { name, baseUrl: current && sameProvider(current.name, name) ? current.baseUrl : undefined };
}

/** Puts one question to a model outside the conversation, and charges it to the session. */
export async function consult(
  { log, bench, signal }: { log: SessionLog; bench: Workbench; signal: AbortSignal },
  { model, purpose, system, text }: { model: string; purpose: Purpose; system: string; text: string },
): Promise<string> {
  const target = resolveTarget(choiceBeside(log.state.config.model, model), bench.settings());
  const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text }] }];
  const reply = await complete(
    target,
    { purpose, system, messages, tools: [], encoding: 'native', cacheKey: `${log.id}-${purpose}` },
    { key: (await bench.keys.get(target.origin.provider))?.key, signal },
  );
  log.append({ type: 'model.consulted', purpose, origin: reply.origin, usage: reply.usage });
  return answerOf(reply.parts);
}
