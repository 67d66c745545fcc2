import { judge } from '../../safety/policy/policy.ts';
import { browserRule } from '../../safety/policy/rules.ts';
import type { Policy } from '../../tools/browser/page-gate.ts';
import { browserTool } from '../../tools/browser.ts';
import type { Tool } from '../../tools/tool.ts';
import { modeOf } from '../session/lineage.ts';
import { rulesOf } from '../session/rules.ts';
import type { SessionScope, TurnScope } from '../session/scope.ts';
import type { Workdir } from '../session/workdir.ts';

/** The policy for a session's page. A page that has no session is judged by the stored rules, as in Ask mode. */
export const pagePolicy =
  ({ root, home, permissions, userSettings }: Workdir, session?: SessionScope): Policy =>
  (action) => {
    const rules = session ? rulesOf(session) : permissions.rules(userSettings());
    return judge(action, { root, home, rules, mode: session ? modeOf(session) : 'ask', sandboxed: true });
  };

export function browserFor(scope: TurnScope): Tool {
  const { workdir, log } = scope;
  return browserTool({
    sessionId: log.id,
    browser: workdir.browser,
    policy: pagePolicy(workdir, scope),
    // Windows come and go, and taking the tool away would cost the epoch its cache.
    worthOffering: () =>
      log.state.epoch?.tools.some(({ name }) => name === 'browser') ||
      (workdir.browser.isOffered && !browserRule(rulesOf(scope).deny)),
    redactor: () => workdir.secrets.redactor(),
  });
}
