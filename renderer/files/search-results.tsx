import { type RefObject, useEffect, useMemo, useState } from 'react';
import {
  type FoundFile,
  type FoundLine,
  longestSearchSeconds,
  mostFoundLines,
  splitPath,
} from '../../src/protocol/files.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Callout } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { MarkedSpans } from '../search/marked-spans.tsx';
import { attempt } from '../state/alert.ts';
import { call, type Result } from '../state/bridge.ts';
import { onEvents, onFocus } from '../state/use-engine-query.ts';
import { useViewing } from '../viewer/viewing.ts';
import { openFile } from './open-file.ts';
import { type Search, useSearching } from './searching.ts';
import { type Branch, type TreeHandle, TreeList } from './tree-list.tsx';

type Found = Result<'files.grep'>;
type Row = Branch & { file: FoundFile; found?: FoundLine };

const typingMs = 150;
const triggers = [onEvents('files.changed', 'files.reverted'), onFocus];

/** The last answer stays until the next. A change to the files waits for the search under way, and typing does not. */
function useFound(sessionId: string | undefined) {
  const search = useSearching();
  const [answer, setAnswer] = useState<{ search: Search; found?: Found; problem?: string }>();
  useEffect(() => {
    let current = true;
    const ask = async () => {
      if (!current) return;
      const outcome = await call('files.grep', { sessionId, ...search }).then(
        (found) => ({ found }),
        (error) => ({ problem: describeProblem(error).message }),
      );
      if (current) setAnswer({ search, ...outcome });
    };
    let [asking, isDue] = [Promise.resolve(), false];
    const askSoon = () => {
      if (isDue) return;
      isDue = true;
      asking = asking.then(async () => {
        await new Promise((rested) => setTimeout(rested, typingMs));
        isDue = false;
        await ask();
      });
    };
    askSoon();
    const stops = triggers.map((trigger) => trigger(askSoon));
    return () => {
      current = false;
      for (const stop of stops) stop();
    };
  }, [sessionId, search]);
  // An empty query ends the search that may still be running.
  useEffect(() => () => attempt(call('files.grep', { query: '' })), []);
  return { ...answer, isCurrent: answer?.search === search };
}

const lineKey = (path: string, line?: number) => `${path}\0${line}`;

const rowsOf = (files: FoundFile[], closed: string[]): Row[] =>
  files.flatMap((file, index) => {
    const isOpen = !closed.includes(file.path);
    const head = { file, path: file.path, name: splitPath(file.path).name, isOpen };
    const lines = (isOpen ? file.lines : []).map((found, at, { length: siblings }) => {
      return { file, found, path: lineKey(file.path, found.line), name: '', level: 2, position: at + 1, siblings };
    });
    return [{ ...head, level: 1, position: index + 1, siblings: files.length }, ...lines];
  });

function tally({ files, stopped }: Found): string {
  const lines = files.reduce((sum, file) => sum + file.lines.length, 0);
  const sum = `${counted(lines, 'line')} in ${counted(files.length, 'file')}`;
  if (stopped === 'many') return `Stopped at ${counted(mostFoundLines, 'line')}. Narrow the search to see the rest.`;
  if (stopped === 'slow') return `Stopped after ${longestSearchSeconds} seconds, with ${sum}. There may be more.`;
  return lines > 0 ? sum : 'No matches. Ignored, secret and binary files, and those over 8 MB, are not searched.';
}

const tooltip = ({ file, found }: Row) => found?.text ?? `${file.path} · ${counted(file.lines.length, 'line')}`;

const draw = ({ file, found, name }: Row) =>
  found ? (
    <>
      <small className="dim figure files-line">{found.line}</small>
      <span className="clip mono">
        <MarkedSpans text={found.text} spans={found.spans} />
      </span>
    </>
  ) : (
    <>
      <span className="clip">
        <ExactText text={name} />
      </span>
      <small className="grow clip dim">
        <ExactText text={splitPath(file.path).folder.slice(0, -1)} />
      </small>
      <small className="dim figure">{file.lines.length}</small>
    </>
  );

export function SearchResults({ sessionId, tree }: { sessionId?: string; tree: RefObject<TreeHandle | null> }) {
  const { search, found, problem, isCurrent } = useFound(sessionId);
  const [closed, setClosed] = useState<string[]>([]);
  const rows = useMemo(() => rowsOf(found?.files ?? [], closed), [found, closed]);
  const visit = useViewing(({ visits }) => visits.at(-1));
  if (problem) return <Callout level="error" text={problem} />;
  return (
    <>
      <small className={isCurrent && found?.stopped ? 'files-tally asking' : 'files-tally dim'} role="status">
        {isCurrent && found ? tally(found) : 'Searching…'}
      </small>
      {rows.length > 0 && (
        <TreeList
          key={JSON.stringify(search)}
          ref={tree}
          label="Results"
          rows={rows}
          shown={visit && lineKey(visit.path, visit.line)}
          draw={draw}
          tooltip={tooltip}
          onToggle={({ path, isOpen }) => setClosed(isOpen ? [...closed, path] : closed.filter((one) => one !== path))}
          onOpen={({ file, found }, how) => openFile({ sessionId, path: file.path, line: found?.line }, how)}
        />
      )}
    </>
  );
}
