import type { Extension } from '../protocol/events/extensions.ts';
import { type AgentKind, loadAgentKinds } from './agent-kinds.ts';
import { loadHooks } from './hooks/hook-list.ts';
import { type Source, valuesOf } from './loading.ts';
import { listRuleFiles, listUnreadableGuards } from './rule-files.ts';
import { loadTemplates, type Template } from './templates/templates.ts';

/** A user's set-up, but for its instruction files, which depend on where the agent works. */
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
