import './search.css';
import { ChevronDown, ChevronUp, Search, X } from 'lucide-react';
import type { Ref } from 'react';
import { longestQuery } from '../../src/protocol/search.ts';
import { IconButton } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';

interface FindRowProps {
  ref: Ref<HTMLInputElement>;
  placeholder: string;
  query: string;
  tally?: string;
  /** There is no match to step to. */
  none: boolean;
  onType(query: string): void;
  onStep(by: 1 | -1): void;
  onClose(): void;
}

/** The box and the buttons of a `.find-bar`. */
export function FindRow({ ref, placeholder, query, tally, none, onType, onStep, onClose }: FindRowProps) {
  return (
    <div className="row">
      <Search />
      <input
        ref={ref}
        className="bare-field grow"
        aria-label="Find"
        placeholder={placeholder}
        maxLength={longestQuery}
        value={query}
        onChange={({ target }) => onType(target.value)}
        onKeyDown={onChords({ Enter: () => onStep(1), 'Shift+Enter': () => onStep(-1) })}
      />
      <small className="dim figure" role="status">
        {tally}
      </small>
      <IconButton icon={ChevronUp} label="Previous match" data-repeats disabled={none} onClick={() => onStep(-1)} />
      <IconButton icon={ChevronDown} label="Next match" data-repeats disabled={none} onClick={() => onStep(1)} />
      <IconButton icon={X} label="Close find" onClick={onClose} />
    </div>
  );
}
