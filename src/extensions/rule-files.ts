import type { Extension } from '../protocol/events/extensions.ts';
import { claudeRules, switchOf } from './claude-rules.ts';
import { unreadableGuards } from './guard-files.ts';
import { entryFor, type Source } from './loading.ts';
import { switchedOff } from './switches.ts';

/** Each stops every turn until it is mended or switched off. */
export const listUnreadableGuards = (source: Source): Extension[] =>
  unreadableGuards(source).map(({ place, id, off, problem }) => ({
    ...entryFor('hook', place, source),
    id,
    state: off ? 'off' : 'broken',
    problem,
    stopsTurns: true,
  }));

/** An entry for each effect in each of Claude Code's settings files. The rules themselves are the policy's. */
export function listRuleFiles(source: Source): Extension[] {
  return claudeRules(source).flatMap(({ value = [], problem: _, ...place }): Extension[] => {
    const entry = entryFor('permissions', place, source);
    return [...Map.groupBy(value, ({ effect }) => effect)].map(([effect, rules]) => {
      const mapped = rules.flatMap((one) => one.rules);
      const left = rules.filter((one) => one.rules.length === 0).map(({ written }) => written);
      const waits = effect === 'allow' && place.scope === 'project' && !source.trusted();
      const id = switchOf(place, effect, source.home);
      const state = mapped.length === 0 ? 'unused' : waits ? 'untrusted' : 'on';
      return {
        ...entry,
        id,
        name: effect,
        description: mapped.join(', '),
        state: switchedOff(source.home).includes(id) ? 'off' : state,
        problem:
          left.length > 0
            ? `${entry.file}: Sightline cannot apply these ${effect} rules: ${left.join(', ')}.`
            : undefined,
      };
    });
  });
}
