// The deny rules behind a pin, or behind a memory that is enforced like one.
import type { Gap } from '../../src/protocol/commands/summary.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { TextForm } from './text-form.tsx';

/** What a pin's rules refuse, and what gets past them. */
export function Enforcement({
  rules,
  suggestedRules,
  gaps,
}: {
  rules: string[];
  suggestedRules: string[];
  gaps: Gap[];
}) {
  const enforced = rules.length > 0;
  const shown = enforced ? rules : suggestedRules;
  if (shown.length === 0) return null;
  const [tone, words] = !enforced
    ? ['dim', 'Not enforced. Suggested:']
    : gaps.every(({ inherent }) => inherent)
      ? ['pin-enforced', 'Enforced: refuses']
      : ['pin-enforced asking', 'Only partly in force: refuses'];
  return (
    <>
      <p className={tone}>
        <small>{words}</small> <ExactCode text={shown.join(', ')} />
      </p>
      {gaps.map(({ text, inherent, terminalId }) => (
        <p key={terminalId ?? text} className={inherent ? 'pin-gap dim' : 'pin-gap'}>
          <ExactText text={text} />{' '}
          {terminalId && (
            <LinkButton onClick={() => attempt(call('terminal.stop', { terminalId }))}>Stop the command</LinkButton>
          )}
        </p>
      ))}
    </>
  );
}

interface RulesFormProps {
  /** Where the rules will hold. */
  where: string;
  text: string;
  /** It is called with no text to close the form. */
  onChange(text: string | undefined): void;
  enforce(rules: string[]): Promise<void>;
}

export function RulesForm({ where, text, onChange, enforce }: RulesFormProps) {
  return (
    <TextForm
      long
      label="Deny rules"
      hint={
        <>
          One a line, such as <code>edit(db/**)</code> or <code>shell(git push *)</code>. What matches is refused{' '}
          {where}.
        </>
      }
      action="Enforce"
      text={text}
      onChange={onChange}
      save={() => enforce(text.split('\n').flatMap((line) => line.trim() || []))}
      onClose={() => onChange(undefined)}
    />
  );
}
