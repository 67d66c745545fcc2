// The user's own words on an approval card.
import type { HeldPin } from '../../src/protocol/events/approvals.ts';
import { Button } from '../controls/buttons.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { onEvents, refresh, useEngineQuery } from '../state/use-engine-query.ts';

function Words({ text, rules, enforced }: { text: string; rules: string[]; enforced?: boolean }) {
  return (
    <p className="grow">
      You said:{' '}
      <q>
        <ExactText text={text} />
      </q>
      <small className="dim">
        {enforced ? 'Enforced: refuses' : 'Enforce refuses'} <ExactCode text={rules.join(', ')} />
      </small>
    </p>
  );
}

export function HeldPins({ pins }: { pins: HeldPin[] }) {
  return (
    <ul className="plain-list approval-pins" aria-label="Pins">
      {pins.map(({ text, rules }) => (
        <li key={text}>
          <Words text={text} rules={rules} />
        </li>
      ))}
    </ul>
  );
}

const refreshOn = [onEvents('pin.set', 'pin.removed')];

/** The moment before a plan is carried out is the best one at which to make a pin binding. */
export function PinsToEnforce({ sessionId }: { sessionId: string }) {
  const { value } = useEngineQuery('summary.read', { sessionId }, { refreshOn });
  // "Don't change anything yet" ends with the plan's approval, and its rule would stop the plan itself.
  const pins = value?.pins.filter(({ suggestedRules: rules }) => rules.length > 0 && !rules.includes('edit(*)')) ?? [];
  // The inbox hears no events of a session that is not open.
  const enforce = (text: string, rules: string[]) =>
    attempt(call('pin.enforce', { sessionId, text, rules }).then(() => refresh('summary.read')));
  if (pins.length === 0) return null;
  return (
    <ul className="plain-list approval-pins" aria-label="Pins">
      {pins.map(({ text, rules, suggestedRules }) => (
        <li key={text} className="row">
          <Words text={text} rules={rules.length > 0 ? rules : suggestedRules} enforced={rules.length > 0} />
          {rules.length === 0 && <Button onClick={() => enforce(text, suggestedRules)}>Enforce</Button>}
        </li>
      ))}
    </ul>
  );
}
