import { useState } from 'react';
import type { ListedRule } from '../../src/protocol/commands/permissions.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { type Choice, Segments } from '../controls/choices.tsx';
import { onChords } from '../controls/keys.ts';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';

const effects: Choice<ListedRule['effect']>[] = [
  { value: 'allow', label: 'Allow' },
  { value: 'ask', label: 'Ask' },
  { value: 'deny', label: 'Deny' },
];

export function AddRule() {
  const [rule, setRule] = useState('');
  const [effect, setEffect] = useState<ListedRule['effect']>('allow');
  const { problem, run } = useAction();
  const add = () => rule.trim() && run(() => call('permissions.add', { rule, effect }).then(() => setRule('')));
  return (
    <div className="add-rule">
      <div className="row">
        <Segments label="Effect" value={effect} choices={effects} onChange={(chosen) => setEffect(chosen)} />
        <input
          className="field mono grow"
          aria-label="New rule"
          aria-invalid={problem !== undefined}
          placeholder="shell(npm test)"
          value={rule}
          onChange={(event) => setRule(event.target.value)}
          onKeyDown={onChords({ Enter: add })}
        />
        <Button disabled={!rule.trim()} onClick={add}>
          Add rule
        </Button>
      </div>
      <ErrorText text={problem?.message} />
      <small className="dim">
        {effect === 'allow' ? 'It holds for this project.' : 'It goes in your settings, and holds for all projects.'}{' '}
        Other forms: <code>edit(src/**)</code>, <code>read(data/**)</code>, <code>host(example.com)</code>,{' '}
        <code>browser(click)</code>, <code>web_search</code>.
      </small>
    </div>
  );
}
