import { isRelative, patternIn } from '../../safety/policy/rule-readings.ts';
import { ofKind, type Rules } from '../../safety/policy/rules.ts';
import { checkRules } from '../../settings/project-settings.ts';
import { lineage, rootOf } from './lineage.ts';
import type { SessionScope } from './scope.ts';

/** The rules that hold for whatever runs in a session: the stored ones, its tree's grants, and enforced pins. */
export function rulesOf(session: SessionScope): Rules {
  const { workdir } = session;
  const stored = workdir.permissions.rules(workdir.userSettings());
  const everywhere = (rules: string[]) => alsoInProject(rules, workdir.root, session.log.project);
  return {
    ask: everywhere(stored.ask),
    allow: [...stored.allow, ...rootOf(session).log.state.grants],
    deny: everywhere([...stored.deny, ...lineage(session).flatMap(({ log }) => log.preserved.rules)]),
  };
}

/**
 * A relative path in a rule starts at the session's folder. For a session in a worktree, this adds each such rule
 * again as it stands in the project's own folder, which the session can reach too.
 */
function alsoInProject(rules: string[], root: string, project: string): string[] {
  if (root === project) return rules;
  const there = ofKind(rules, 'read', 'edit')
    .filter(({ pattern }) => isRelative(pattern))
    .map(({ kind, pattern }) => `${kind}(${patternIn(project, pattern)})`);
  return [...rules, ...there];
}

/** Stores the allow rules of an "Always" answer. */
export function grant(
  session: SessionScope,
  { scope, rules }: { scope: 'session' | 'project'; rules: string[] },
): void {
  const { log } = rootOf(session);
  checkRules(rules);
  if (scope === 'project') session.workdir.permissions.grant(rules);
  else log.append({ type: 'grants.changed', rules: [...new Set([...log.state.grants, ...rules])] });
}
