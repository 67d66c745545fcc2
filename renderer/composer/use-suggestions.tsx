import { type ComponentProps, type KeyboardEvent, useId, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { onChords } from '../controls/keys.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { mentionAtEnd, mentionOf } from './mentions.ts';
import type { SlashCommand } from './slash-commands.ts';

interface Suggestion {
  /** The text that replaces the word being typed. */
  text: string;
  label: string;
  hint: string;
}

function fileSuggestion(path: string): Suggestion {
  const cut = path.lastIndexOf('/') + 1;
  return { text: mentionOf(path), label: path.slice(cut), hint: path.slice(0, cut) };
}

const commandSuggestions = (typed: string, commands: SlashCommand[]): Suggestion[] =>
  commands
    .filter(({ name }) => typed && `/${name}`.startsWith(typed))
    .map(({ name, usage = '', description }) => ({ text: `/${name}`, label: `/${name} ${usage}`, hint: description }));

const keepInView = (option: HTMLElement | null) => void option?.scrollIntoView({ block: 'nearest' });

/** The list of files or commands over the composer. Only typing opens it, so a recalled message keeps the arrow keys. */
export function useSuggestions(draft: string, setDraft: (text: string) => void, commands: SlashCommand[]) {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<{ text: string; caret: number }>();
  const [position, setPosition] = useState(0);
  const before = typed?.text === draft ? draft.slice(0, typed.caret) : '';
  const mention = mentionAtEnd(before);
  const search = mention && { query: mention.query };
  const { value: files } = useEngineQuery('files.search', search, { keepPrevious: true, alertOnFailure: true });
  const options = mention ? (files ?? []).map(fileSuggestion) : commandSuggestions(before, commands);
  const active = options[position] ?? options[0];
  const close = () => setTyped(undefined);

  const accept = ({ text }: Suggestion) => {
    const head = `${draft.slice(0, mention?.start ?? 0)}${text} `;
    flushSync(() => setDraft(head + draft.slice(before.length).replace(/^ /, '')));
    box.current?.setSelectionRange(head.length, head.length);
    close();
  };
  const move = (by: number) => setPosition((position + by + options.length) % options.length);
  const onKeyDown = (event: KeyboardEvent) => {
    if (mention || active) onChords({ Escape: close })(event);
    if (!active) return;
    onChords({
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Tab: () => accept(active),
      // With nothing left to complete, Enter sends.
      ...(before.slice(mention?.start) !== active.text && { Enter: () => accept(active) }),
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
      setPosition(0);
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
      aria-label={mention ? 'Files' : 'Commands'}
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
    mention &&
    files && (
      <div className="menu suggestions dim" role="status">
        <p className="list-item">No file in the project matches.</p>
      </div>
    )
  );
  return { boxProps, list, onKeyDown, close };
}
