import { X } from 'lucide-react';
import { useState } from 'react';
import type { SummaryView } from '../../src/protocol/commands/summary.ts';
import { IconButton, LinkButton } from '../controls/buttons.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { PanelSection } from '../side-panel/panel-parts.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useFormDraft } from '../state/view.ts';
import { Enforcement, RulesForm } from './pin-rules.tsx';
import { TextForm } from './text-form.tsx';

interface Pinned {
  text: string;
  rules: string[];
}

const unguarded = (rules: string[]) => `This pin no longer refuses ${rules.join(', ')}.`;

const askToUnpin = (sessionId: string, { text, rules }: Pinned): void =>
  askFirst({
    title: 'Remove this pin?',
    verb: 'Remove the pin',
    says: `“${text}” is no longer kept word for word, so a summary may drop it. ${rules.length > 0 ? unguarded(rules) : ''}`,
    act: () => call('pin.remove', { sessionId, text }),
  });

export const askToLift = (sessionId: string, { text, rules }: Pinned, lifted = rules): void =>
  askFirst({
    title: 'Stop enforcing this?',
    verb: 'Lift',
    says: `${unguarded(lifted)} The model is still told “${text}”.`,
    act: () => call('pin.enforce', { sessionId, text, rules: rules.filter((rule) => !lifted.includes(rule)) }),
  });

const origins = {
  user: 'You pinned this',
  auto: 'Pinned because it states a constraint',
  summariser: 'Quoted from you by the summariser',
};

function PinCard({ sessionId, pin }: { sessionId: string; pin: SummaryView['pins'][number] }) {
  const { text, source, rules, suggestedRules } = pin;
  const [edited, setEdited] = useFormDraft(`pin-rules:${sessionId}:${text}`);
  const [recordedIn, setRecordedIn] = useState<string>();
  const enforced = rules.length > 0;
  const shown = enforced ? rules : suggestedRules;
  const enforce = (rules: string[]) => call('pin.enforce', { sessionId, text, rules });
  const record = () => attempt(call('pin.record', { sessionId, text }).then(setRecordedIn));
  return (
    <li className="pin-card">
      <div className="row">
        <blockquote className="grow" title={origins[source]}>
          {text}
        </blockquote>
        <IconButton small icon={X} label="Remove the pin" onClick={() => askToUnpin(sessionId, pin)} />
      </div>
      {edited === undefined ? (
        <>
          <Enforcement {...pin} />
          <div className="row panel-bar">
            {shown.length > 0 && (
              <LinkButton onClick={() => (enforced ? askToLift(sessionId, pin) : attempt(enforce(shown)))}>
                {enforced ? 'Lift' : 'Enforce'}
              </LinkButton>
            )}
            <LinkButton onClick={() => setEdited(shown.join('\n'))}>
              {shown.length > 0 ? 'Edit rules' : 'Add a rule'}
            </LinkButton>
            <LinkButton needs="pin.record" disabled={recordedIn !== undefined} title={recordedIn} onClick={record}>
              {recordedIn ? 'In AGENTS.md' : 'Write to AGENTS.md'}
            </LinkButton>
          </div>
        </>
      ) : (
        <RulesForm where="in this session" text={edited} onChange={setEdited} enforce={enforce} />
      )}
    </li>
  );
}

export function Pins({ sessionId, pins }: { sessionId: string; pins: SummaryView['pins'] }) {
  const [added, setAdded] = useFormDraft(`pin:${sessionId}`);
  return (
    <PanelSection
      title="Pinned, in your words"
      action={<LinkButton onClick={() => setAdded(added ?? '')}>Add a pin</LinkButton>}
    >
      <ul className="plain-list">
        {pins.map((pin) => (
          <PinCard key={pin.text} sessionId={sessionId} pin={pin} />
        ))}
      </ul>
      {added === undefined ? (
        pins.length === 0 && (
          <p className="dim">Constraints that you state are pinned here, and are never summarised away.</p>
        )
      ) : (
        <TextForm
          label="Text to pin"
          hint="It is kept word for word through every compaction."
          action="Pin"
          text={added}
          maxLength={4000}
          onChange={setAdded}
          save={() => call('pin.add', { sessionId, text: added })}
          onClose={() => setAdded(undefined)}
        />
      )}
    </PanelSection>
  );
}
