import { Button } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { useTyped } from '../state/unsent-text.ts';
import type { FormProps } from './reason-row.tsx';

export function QuestionForm({ waiting, request, decide }: FormProps) {
  const [draft = '', setDraft] = useTyped(waiting, 'words');
  const answer = (text: string) => text.trim() && decide({ verdict: 'allow', text: text.trim() });
  const choices = [...new Set(request.choices)];
  return (
    <>
      <div className="approval-body approval-prose">
        <Markdown text={request.subject} />
        {choices.map((choice) => (
          <button key={choice} type="button" className="approval-choice" onClick={() => answer(choice)}>
            {choice}
          </button>
        ))}
      </div>
      <div className="approval-actions">
        <input
          className="field"
          aria-label="Your answer"
          placeholder={choices.length > 0 ? 'Or answer in your own words' : 'Your answer'}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={onChords({ Enter: () => answer(draft) })}
        />
        <Button onClick={() => decide({ verdict: 'reject', reason: '' })}>Skip</Button>
        <Button primary disabled={!draft.trim()} onClick={() => answer(draft)}>
          Answer
        </Button>
      </div>
    </>
  );
}
