import { ChipMenu } from '../controls/choices.tsx';
import { onEvents, useEngineQuery } from '../state/use-engine-query.ts';
import { chooseScope, type Review, useScopes } from './review-choice.ts';

const whenSent = [onEvents('user.message', 'session.rewound')];

export function ScopeMenu({ review: { sessionId, choice: value, scope } }: { review: Review }) {
  const scopes = useScopes(sessionId);
  const { value: sent } = useEngineQuery('session.messages', sessionId && { sessionId }, { refreshOn: whenSent });
  if (!value || !scopes?.length) return null;
  const messages = sent?.filter(({ interjected }) => !interjected) ?? [];
  const turns = messages.map(({ seq, text }, index) => ({
    value: index === messages.length - 1 && value !== String(seq) ? 'turn' : String(seq),
    label: index === messages.length - 1 ? 'Latest turn' : `Turn ${index + 1}`,
    hint: text,
  }));
  const choices = [...scopes, ...turns.reverse()];
  const shown =
    choices.find((choice) => choice.value === value)?.label ?? (scope.type === 'turn' ? 'One turn' : 'Branch');
  return <ChipMenu label="Changes of" value={value} choices={choices} shown={shown} onChange={chooseScope} />;
}
