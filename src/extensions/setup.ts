import type { Extension } from '../protocol/events/extensions.ts';
import { type AgentKind, loadAgentKinds } from './agent-kinds.ts';
import { claudeRules, switchOf } from './claude-rules.ts';
import { unreadableGuards } from './guard-files.ts';
import { loadHooks } from './hooks/hook-list.ts';
import { entryFor, type Source, valuesOf } from './loading.ts';
import { switchedOff } from './switches.ts';
import { loadTemplates, type Template } from './templates/templates.ts';

/** A user's extensions, except instruction files, which depend on where the agent works. */
export interface Setup {
  templates: Template[];
  agentKinds: AgentKind[];
  /** Everything that was found, in whatever state. */
  found: Extension[];
}

export async function loadSetup(source: Source): Promise<Setup> {
  const [templates, agentKinds] = await Promise.all([loadTemplates(source), loadAgentKinds(source)]);
  return {
    templates: valuesOf(templates),
    agentKinds: valuesOf(agentKinds),
    found: [
      ...templates,
      ...agentKinds,
      ...listUnreadableGuards(source),
      ...loadHooks(source).map(({ waiting: _, missed: __, ...hook }) => hook),
      ...listRuleFiles(source),
    ],
  };
}

/** Each of these files stops every turn until it is mended or switched off. */
const listUnreadableGuards = (source: Source): Extension[] =>
  unreadableGuards(source).map(({ place, id, off, problem }) => ({
    ...entryFor('hook', place, source),
    id,
    state: off ? 'off' : 'broken',
    problem,
    stopsTurns: true,
  }));

/** Lists one entry for each effect in each of Claude Code's settings files, for display only. */
function listRuleFiles(source: Source): Extension[] {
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
