import './files.css';
import { CaseSensitive, ChevronsDownUp, type LucideIcon, Regex, WholeWord, X } from 'lucide-react';
import { useRef } from 'react';
import { IconButton } from '../controls/buttons.tsx';
import { onChords } from '../controls/keys.ts';
import { remember } from '../state/view.ts';
import { FileTree } from './file-tree.tsx';
import { SearchResults } from './search-results.tsx';
import { searchBoxId, useSearching } from './searching.ts';
import type { TreeHandle } from './tree-list.tsx';

const options = [
  ['matchCase', CaseSensitive, 'Match case'],
  ['wholeWord', WholeWord, 'Whole word'],
  ['regex', Regex, 'Regular expression'],
] as const satisfies [string, LucideIcon, string][];

const longestTyped = 2000;

/** The tree of the session's folder. While something is typed into the box above it, the results take its place. */
export function FilesPanel({ sessionId }: { sessionId?: string }) {
  const search = useSearching();
  const tree = useRef<TreeHandle>(null);
  const box = useRef<HTMLInputElement>(null);
  const clear = () => {
    useSearching.setState({ query: '' });
    box.current?.focus();
  };
  const onKeyDown = onChords({
    ArrowDown: () => tree.current?.focus(),
    Enter: () => useSearching.setState({ ...search }),
    ...(search.query && { Escape: clear }),
  });
  const boxProps = { maxLength: longestTyped, spellCheck: false, autoCapitalize: 'off', onKeyDown };
  const Below = search.query ? SearchResults : FileTree;
  return (
    <div className="pane files-panel">
      <search className="files-search" aria-label="Search in files" data-takes-escape={search.query || undefined}>
        <div className="row">
          <input
            ref={box}
            id={searchBoxId}
            className="field grow"
            aria-label="Search in files"
            placeholder="Search in files"
            value={search.query}
            onChange={({ target }) => useSearching.setState({ query: target.value })}
            {...boxProps}
          />
          {search.query ? (
            <IconButton icon={X} label="Clear the search" onClick={clear} />
          ) : (
            <IconButton
              icon={ChevronsDownUp}
              label="Close all folders"
              onClick={() => remember('openFolders', undefined)}
            />
          )}
        </div>
        {search.query && (
          <div className="row">
            <input
              className="field grow"
              aria-label="Files to search"
              placeholder="src, *.ts, !*.test.ts"
              value={search.glob}
              onChange={({ target }) => useSearching.setState({ glob: target.value })}
              {...boxProps}
            />
            {options.map(([option, icon, label]) => (
              <IconButton
                key={option}
                icon={icon}
                label={label}
                aria-pressed={search[option]}
                onClick={() => useSearching.setState({ [option]: !search[option] })}
              />
            ))}
          </div>
        )}
      </search>
      <Below sessionId={sessionId} tree={tree} />
    </div>
  );
}
