import './permissions.css';
import type { ReactNode } from 'react';
import type { ListedRule } from '../../src/protocol/commands/permissions.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { useMemories } from '../memory/memories.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { askToLift } from '../summary/pins.tsx';
import { useSummary } from '../summary/summary-panel.tsx';
import { AddRule } from './add-rule.tsx';
import { TrustCard } from './trust.tsx';
import { usePermissions } from './use-permissions.ts';

const sources = {
  managed: 'Your organisation',
  user: 'Your settings',
  project: 'The project’s .sightline/settings.json',
  claude: 'Claude Code’s settings',
  grant: 'Granted for this project',
  session: 'Granted for this session',
};

function RuleRow({
  rule,
  effect,
  source,
  means,
  missing,
  idle,
  file,
  children,
}: Omit<ListedRule, 'source'> & { source: string; children?: ReactNode }) {
  return (
    <li className="row rule">
      <span className="tag">{effect}</span>
      <div className="grow">
        <ExactCode text={rule} />
        {file && (
          <small className="dim">
            From <ExactText text={file} />
          </small>
        )}
        {means?.length === 0 && <small className="asking">Not applied, since Sightline has no rule like it</small>}
        {means && means.length > 0 && (
          <small className="dim">
            Applied here as <ExactText text={means.join(' and ')} />
          </small>
        )}
        {(missing || idle) && (
          <small className={effect === 'allow' ? 'dim' : 'asking'}>
            <ExactText
              text={missing ? `Matches nothing yet, since ${missing} does not exist` : `Matches nothing, since ${idle}`}
            />
          </small>
        )}
      </div>
      <small className="dim">{source}</small>
      {children}
    </li>
  );
}

function PinRules({ sessionId }: { sessionId: string }) {
  return useSummary(sessionId).value?.pins.flatMap(({ text, rules }) =>
    [...new Set(rules)].map((rule) => (
      <RuleRow key={text + rule} rule={rule} effect="deny" source="A pin of this session">
        <LinkButton aria-label={`Lift ${rule}`} onClick={() => askToLift(sessionId, { text, rules }, [rule])}>
          Lift
        </LinkButton>
      </RuleRow>
    )),
  );
}

function MemoryRules() {
  const { value: list } = useMemories();
  const kept = list?.enabled ? list.memories.filter(({ state }) => state === 'kept') : [];
  const rules = new Set(kept.flatMap(({ enforced }) => enforced?.rules ?? []));
  return [...rules].map((rule) => <RuleRow key={rule} rule={rule} effect="deny" source="Enforced in Memory" />);
}

export function PermissionsSection() {
  const sessionId = useSession((session) => session.id);
  const hasProject = useProject(({ project }) => project !== undefined);
  const { value, problem } = usePermissions(hasProject);
  if (!hasProject) return <p className="dim">Open a project to see the rules that hold in it.</p>;
  if (!value) return <LoadingOrError problem={problem} />;
  return (
    <>
      <p className="dim">Deny rules hold in every mode. “Always…” on an approval adds an allow rule here.</p>
      <AddRule />
      <ul className="plain-list rules" aria-label="Rules in force">
        {[...value.rules.entries()].map(([position, { rule, effect, source, ...notes }]) => (
          <RuleRow key={`${position} ${rule}`} rule={rule} effect={effect} source={sources[source]} {...notes}>
            {source !== 'managed' && source !== 'project' && source !== 'claude' && (
              <LinkButton
                aria-label={`Revoke ${rule}`}
                onClick={() =>
                  askFirst({
                    title: `Revoke this ${effect} rule?`,
                    verb: 'Revoke',
                    says: `${rule} is deleted. What it covers is then left to the other rules and the mode.`,
                    act: () => call('permissions.revoke', { sessionId, rule, effect, source }),
                  })
                }
              >
                Revoke
              </LinkButton>
            )}
          </RuleRow>
        ))}
        {sessionId && <PinRules sessionId={sessionId} />}
        <MemoryRules />
      </ul>
      <p className="dim no-rules">There are no rules yet, so the mode alone decides what is asked.</p>
      <TrustCard trust={value.trust} />
    </>
  );
}
