import { type ComponentProps, type KeyboardEvent, useId, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { IssueHead } from '../../src/protocol/forge.ts';
import { onChords } from '../controls/keys.ts';
import { referenceAtEnd } from '../issues/references.ts';
import { useIssueSearch } from '../issues/use-issues.tsx';
import { useSession } from '../state/session.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { mentionAtEnd, mentionOf } from './mentions.ts';
import type { SlashCommand } from './slash-commands.ts';

interface Suggestion {
  /** The text that replaces the word being typed. */
  text: string;
  label: string;
  hint: string;
  /** The number of the issue that it attaches. */
  issue?: number;
}

function fileSuggestion(path: string): Suggestion {
  const cut = path.lastIndexOf('/') + 1;
  return { text: mentionOf(path), label: path.slice(cut), hint: path.slice(0, cut) };
}

const issueSuggestion = ({ number, title, open }: IssueHead): Suggestion => ({
  text: `#${number}`,
  label: `#${number} ${title}`,
  hint: open ? '' : 'closed',
  issue: number,
});

const commandSuggestions = (typed: string, commands: SlashCommand[]): Suggestion[] =>
  commands
    .filter(({ name }) => typed && `/${name}`.startsWith(typed))
    .map(({ name, usage = '', description }) => ({ text: `/${name}`, label: `/${name} ${usage}`, hint: description }));

const keepInView = (option: HTMLElement | null) => void option?.scrollIntoView({ block: 'nearest' });

/** The files, issues or commands over the composer. Only typing opens it, so a recalled message keeps the arrow keys. */
export function useSuggestions(
  draft: string,
  setDraft: (text: string) => void,
  commands: SlashCommand[],
  issues: { sessionId?: string; attach(number: number): void },
) {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<{ text: string; caret: number }>();
  const [position, setPosition] = useState<number>();
  const before = typed?.text === draft ? draft.slice(0, typed.caret) : '';
  const mention = mentionAtEnd(before);
  const sessionId = useSession((session) => session.id);
  const search = mention && { sessionId, query: mention.query };
  const { value: files } = useEngineQuery('files.search', search, { keepPrevious: true, alertOnFailure: true });
  const reference = mention ? undefined : referenceAtEnd(before);
  const found = useIssueSearch(issues.sessionId, reference?.query);
  const { start = 0 } = mention ?? reference ?? {};
  const options = mention
    ? (files ?? []).map(fileSuggestion)
    : [...found.issues.map(issueSuggestion), ...commandSuggestions(before, commands)];
  const status = mention ? files && 'No file in the project matches.' : found.status;
  const active = options[position ?? 0] ?? options[0];
  const close = () => setTyped(undefined);

  const accept = ({ text, issue }: Suggestion) => {
    const head = `${draft.slice(0, start)}${text} `;
    flushSync(() => setDraft(head + draft.slice(before.length).replace(/^ /, '')));
    box.current?.setSelectionRange(head.length, head.length);
    close();
    if (issue) issues.attach(issue);
  };
  const move = (by: number) => setPosition(((position ?? 0) + by + options.length) % options.length);
  const onKeyDown = (event: KeyboardEvent) => {
    if (mention || status || active) onChords({ Escape: close })(event);
    if (!active) return;
    // A number that is typed out is the issue that is meant, unless the user has picked another.
    const isComplete =
      before.slice(start) === active.text || (/^\d/.test(reference?.query ?? '') && position === undefined);
    onChords({
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Tab: () => accept(active),
      // With nothing left to complete, Enter sends.
      ...(!isComplete && { Enter: () => accept(active) }),
    })(event);
  };

  const boxProps: ComponentProps<'textarea'> = {
    ref: box,
    'aria-autocomplete': 'list',
    'aria-controls': active && id,
    'aria-activedescendant': active && `${id}-active`,
    onChange({ target }) {
      setDraft(target.value);
      setTyped({ text: target.value, caret: target.selectionStart });
      setPosition(undefined);
    },
    onSelect: ({ currentTarget: { value, selectionStart } }) =>
      setTyped((last) => (last?.text === value && last.caret !== selectionStart ? undefined : last)),
    onBlur: close,
  };

  const list = active ? (
    <div
      id={id}
      className="menu suggestions"
      role="listbox"
      aria-label={mention ? 'Files' : reference ? 'Issues' : 'Commands'}
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((option, index) => (
        <button
          key={option.text}
          {...(option === active && { id: `${id}-active`, ref: keepInView })}
          type="button"
          role="option"
          tabIndex={-1}
          className="menu-item list-item"
          aria-selected={option === active}
          data-selected={option === active}
          onMouseMove={() => setPosition(index)}
          onClick={() => accept(option)}
        >
          <span className="clip">{option.label}</span>
          <small className="grow clip dim">{option.hint}</small>
        </button>
      ))}
    </div>
  ) : (
    status && (
      <div className="menu suggestions dim" role="status">
        <p className="list-item">{status}</p>
      </div>
    )
  );
  return { boxProps, list, onKeyDown, close };
}
