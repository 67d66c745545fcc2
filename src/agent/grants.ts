import { Problem } from '../protocol/problem.ts';
import { checkRule } from '../safety/rules.ts';
import type { SessionLog } from './session-log.ts';
import type { Workbench } from './workbench.ts';

export function expectRules(rules: string[]): void {
  for (const rule of rules) {
    const fault = checkRule(rule);
    if (fault) throw new Problem('rule.invalid', `${rule} is not a rule: ${fault}`);
  }
}

/** Stores the allow rules of an "Always" answer. */
export function grant(
  log: SessionLog,
  bench: Workbench,
  { scope, rules }: { scope: 'session' | 'project'; rules: string[] },
): void {
  expectRules(rules);
  if (scope === 'project') bench.permissions.grant(rules);
  else log.append({ type: 'grants.changed', rules: [...new Set([...log.state.grants, ...rules])] });
}
