import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useEffect, useRef, useState } from 'react';
import { longestQuery } from '../../src/protocol/search.ts';
import { useCodeHits } from '../code-search/code-hits.tsx';
import { CodeNote } from '../code-search/code-note.tsx';
import { focusComposer } from '../composer/focus.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { keepWhileComposing, onChords } from '../controls/keys.ts';
import { useBackGesture } from '../narrow/back-gesture.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { groupsFor, type PaletteItem } from './palette-groups.tsx';
import { askForFiles, fileGroups, withFiles } from './quick-open.tsx';
import { percent, useSearch } from './use-search.ts';

const ask = (query: string) => call('search.everything', { query });
const askNothing = async () => ({ sessions: [], hits: [], indexed: 1 });

/** Returns a function that restores the present focus and selection, since a command may act on either. */
function noteFocus(): () => void {
  const element = document.activeElement;
  const selection = getSelection();
  const range = selection && !selection.isCollapsed && selection.getRangeAt(0).cloneRange();
  return () => {
    if (element instanceof HTMLElement && element.isConnected && element !== document.body) element.focus();
    else focusComposer();
    if (range) selection.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  };
}

type Taken = Pick<PaletteItem, 'take'>;

function Contents({ only, onTake }: { only?: 'files'; onTake(item: Taken): void }) {
  const [typed, setTyped] = useState('');
  const query = typed.trim();
  const everything = useSearch(only ? askNothing : ask, query);
  const files = useSearch(askForFiles, query);
  const { answer, retry } = only ? files : everything;
  const groups = only
    ? fileGroups(query, files.answer)
    : withFiles(groupsFor(query, everything.answer), query, files.answer);
  // Until the user moves, the first row is the chosen one, also when results arrive above it.
  const [moved, setMoved] = useState<string>();
  const code = useCodeHits(only ? '' : query, moved?.startsWith('code:') === true, onTake);
  // It is the slowest group, so it comes last, where its arrival moves no other row.
  if (code.items.length > 0) groups.push(['In the code', code.items]);
  const rows = groups.flatMap(([, items]) => items);
  const keys = rows.map(({ key }) => key);
  const isMoving = useRef(false);
  const chosen = moved && keys.includes(moved) ? moved : keys[0];
  const add = rows.find(({ key }) => key === chosen)?.add;
  const type = (text: string) => {
    isMoving.current = false;
    setMoved(undefined);
    setTyped(text);
  };
  const box = useRef<HTMLInputElement>(null);
  const tryAgain = () => {
    box.current?.focus();
    retry();
  };
  const indexed = answer?.found?.indexed ?? 1;
  const isSettled = answer?.query === query && indexed === 1 && code.isSettled;
  // A name that is typed quickly and entered at once must open its own file, and not the first of the older list.
  const [entered, setEntered] = useState<string>();
  useEffect(() => {
    if (entered !== query || !isSettled) return;
    setEntered(undefined);
    const first = groups[0]?.[1][0];
    if (first) onTake(first);
  });
  return (
    <Command
      label={only ? 'Go to a file' : 'Search everything'}
      onKeyDown={onChords({
        ...(only && !isSettled && !moved && { Enter: () => setEntered(query) }),
        ...(add && { 'Shift+Enter': () => onTake({ take: add }) }),
      })}
      shouldFilter={false}
      vimBindings={false}
      loop
      value={chosen ?? ''}
      onValueChange={(key) => isMoving.current && setMoved(key)}
      onKeyDownCapture={({ key }) => {
        isMoving.current ||= /^(Arrow(Up|Down)|Home|End)$/.test(key);
      }}
      onPointerMoveCapture={() => {
        isMoving.current = true;
      }}
    >
      <div className="row palette-input">
        <Search />
        <Command.Input
          className="bare-field"
          ref={box}
          value={typed}
          onValueChange={type}
          maxLength={longestQuery}
          placeholder={only ? 'Go to a file by its name' : 'Search sessions, files and code, or type a command'}
        />
      </div>
      {answer?.problem && (
        <div className="palette-problem">
          <Callout level="error" text={answer.problem}>
            <Button onClick={tryAgain} onKeyDown={onChords({ Enter: tryAgain })}>
              Try again
            </Button>
          </Callout>
        </div>
      )}
      <Command.List label="Results" hidden={keys.length === 0}>
        {groups.map(([heading, items]) => (
          <Command.Group key={heading} heading={heading}>
            {items.map((item) => (
              <Command.Item key={item.key} className="menu-item" value={item.key} onSelect={() => onTake(item)}>
                {item.content}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      <div role="status">
        {keys.length === 0 && !answer?.problem && (
          <div className="palette-empty">
            <b className="clip">{isSettled ? `Nothing matches “${query}”` : 'Searching…'}</b>
            <p className="dim">
              {only
                ? 'Some letters of the path will do. Files that git ignores are left out.'
                : 'Every word must be in the same message, call or output. Part of a word will do.'}
            </p>
          </div>
        )}
      </div>
      {(code.status || code.problem) && (
        <CodeNote status={code.status} problem={code.problem} onDone={() => box.current?.focus()} />
      )}
      <small className="row dim palette-foot">
        <span className="grow clip">
          ↑ ↓ to choose · Enter to open · {add ? 'Shift+Enter to add to your message' : 'Esc to close'}
        </span>
        {indexed < 1 ? (
          <>
            <progress className="thin-progress" aria-label="Indexing" value={indexed} />
            <span className="figure">Indexing {percent(indexed)}, so more may turn up</span>
          </>
        ) : (
          <span>{only ? 'name:12 goes to a line' : '“Quotes” find a phrase'}</span>
        )}
      </small>
    </Command>
  );
}

export function Palette({ only, onClose }: { only?: 'files'; onClose(): void }) {
  const [giveFocusBack] = useState(noteFocus);
  const taken = useRef<Taken>(undefined);
  // What was chosen runs after the focus has gone back, since it may take the focus itself.
  const afterClosing = (event: Event) => {
    event.preventDefault();
    giveFocusBack();
    if (taken.current) attempt(taken.current.take());
  };
  const take = (item: Taken) => {
    taken.current = item;
    onClose();
  };
  useBackGesture(onClose);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="modal-overlay">
          <Dialog.Content
            className="modal palette"
            aria-describedby={undefined}
            onEscapeKeyDown={keepWhileComposing}
            onCloseAutoFocus={afterClosing}
          >
            <Dialog.Title className="offscreen">Command palette</Dialog.Title>
            <Contents key={only} only={only} onTake={take} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
