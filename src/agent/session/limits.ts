import { limitsOf } from '../../context/limits.ts';
import { modelInfo } from '../../models/catalogue.ts';
import type { ModelChoice } from '../../protocol/events/models.ts';
import { expectMessageWithinLimit } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';
import type { SessionScope } from './scope.ts';

/** A request is never summarised, so one that fills the window would end the session. */
export function expectToFit(text: string, model: ModelChoice | undefined): void {
  expectMessageWithinLimit(text.length);
  const window = model && (model.contextWindow ?? modelInfo(model.name).contextWindow);
  const tokens = Math.round(text.length / 4);
  if (!window || tokens < window / 2) return;
  const [size, most] = [tokens, Math.floor(window / 2)].map((count) => count.toLocaleString('en'));
  throw new Problem(
    'input.large',
    `This message is too long. It has about ${size} tokens, and must stay under ${most}, half of the model's window, ` +
      'to leave room for the work. Save it as a file and give its path.',
  );
}

/** The sizes that follow from the model's window. They are undefined before the first request. */
export function limitsFor({ log, workdir }: SessionScope) {
  const { epoch, config } = log.state;
  return epoch && limitsOf(epoch.contextWindow, config.model?.contextWindow !== undefined, workdir.settings());
}

/** The longest result that a tool may give, in characters. */
export const outputLimit = (scope: SessionScope): number => (limitsFor(scope)?.result ?? 5000) * 4;
