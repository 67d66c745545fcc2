import './viewer.css';
import { ExternalLink, Link, Search, Undo2 } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { splitPath } from '../../src/protocol/files.ts';
import { showBeside, useBeside } from '../beside/beside.ts';
import { BesideFrame } from '../beside/beside-frame.tsx';
import { CopyButton, IconButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Segments } from '../controls/choices.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { isMac, onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import type { Result } from '../state/bridge.ts';
import { onDisk } from '../state/polling.ts';
import { useSession } from '../state/session.ts';
import { onEvents, onFocus, useEngineQuery } from '../state/use-engine-query.ts';
import { type Find, useFind } from './find-in-file.tsx';
import { Picture, RenderedMarkdown } from './rendered.tsx';
import { Source } from './source.tsx';
import { changeVisit, edit, goBack, useViewing, type Visit } from './viewing.ts';

type File = Result<'file.read'>;

/** Parsing longer Markdown would hold up the window. */
const longestRendered = 200_000;

/** Says how the text that is shown differs from the file. */
const differences = ({ truncated, redacted, garbled }: File): string =>
  [
    truncated && 'Only the first million characters are shown.',
    redacted && 'Secrets are hidden here, and the file itself has them.',
    garbled && 'The file is not UTF-8, so some characters are shown as \ufffd.',
  ]
    .filter(Boolean)
    .join(' ');

/** What a text can be drawn as, besides its source. */
function renderingOf(path: string, file?: File): 'markdown' | 'svg' | undefined {
  if (!file?.text || file.truncated) return undefined;
  if (/\.svg$/i.test(path)) return 'svg';
  return /\.(md|markdown|mdx|mdc)$/i.test(path) && file.text.length <= longestRendered ? 'markdown' : undefined;
}

interface BodyProps {
  visit: Visit;
  file: File;
  shows: 'markdown' | 'svg' | 'source';
  find: Find;
}

function Body({ visit, file: { text, image }, shows, find }: BodyProps) {
  if (image) return <Picture image={image} path={visit.path} />;
  if (!text) return <p className="viewer-note dim">The file is empty.</p>;
  // As an image, an SVG runs no script and fetches nothing.
  if (shows === 'svg') return <Picture image={`data:image/svg+xml,${encodeURIComponent(text)}`} path={visit.path} />;
  const Text = shows === 'markdown' ? RenderedMarkdown : Source;
  return <Text visit={visit} text={text} find={find} />;
}

/** The keyboard comes to the file once it is drawn. */
function useViewerFocus({ id, keepFocus }: Visit, isDrawn: boolean) {
  const body = useRef<HTMLDivElement>(null);
  const focus = () => (body.current?.querySelector<HTMLElement>('[role="document"]') ?? body.current)?.focus();
  const focused = useRef<number>(undefined);
  useEffect(() => {
    if (!isDrawn || focused.current === id) return;
    focused.current = id;
    if (!keepFocus || useBeside.getState().takesFocus) focus();
  });
  return { body, focus };
}

function FileViewer({ visit, canGoBack }: { visit: Visit; canGoBack: boolean }) {
  const { sessionId, path, line } = visit;
  const refreshOn = [onEvents('files.changed', 'files.reverted'), onDisk({ sessionId, paths: [path] }), onFocus];
  const { value: file, problem } = useEngineQuery('file.read', { sessionId, path }, { refreshOn });
  const { body, focus } = useViewerFocus(visit, Boolean(file ?? problem));
  const find = useFind(focus);
  const rendering = renderingOf(path, file);
  const shows = rendering && !(visit.asSource ?? line) ? rendering : 'source';
  const canFind = Boolean(file?.text) && shows !== 'svg';
  const differs = file && differences(file);
  const tools = (
    <>
      {rendering && (
        <Segments
          label="Show as"
          value={shows}
          choices={[
            { value: rendering, label: 'Rendered' },
            { value: 'source', label: 'Source' },
          ]}
          onChange={(chosen) => changeVisit({ asSource: chosen === 'source' })}
        />
      )}
      <span className="row viewer-tools">
        {canGoBack && <IconButton icon={Undo2} label="Previous file" onClick={goBack} />}
        {canFind && <IconButton icon={Search} label="Find in the file" onClick={find.open} />}
        <CopyButton icon={Link} text={path} label="Copy the path" />
        {file?.text && <CopyButton text={file.text} label={differs ? 'Copy what is shown' : 'Copy the file'} />}
        <IconButton
          icon={ExternalLink}
          label="Open in editor"
          needs="window.openInEditor"
          onClick={() => attempt(edit(visit))}
        />
      </span>
    </>
  );
  const keys = {
    ...(canFind && find.keys),
    ...(canGoBack && { [isMac ? 'Mod+[' : 'Alt+ArrowLeft']: goBack }),
  };
  const title = (
    <span className="viewer-title" title={path}>
      <span className="clip dim">
        <ExactText text={splitPath(path).folder} />
      </span>
      <span className="clip">
        <ExactText text={splitPath(path).name} />
      </span>
    </span>
  );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside it.
    <div className="viewer" onKeyDown={onChords(keys)}>
      <BesideFrame label="Viewer" title={title} tools={tools}>
        <div ref={body} className="viewer-body" tabIndex={-1}>
          {differs && <Callout level="info" text={differs} />}
          {file ? (
            <Body key={visit.id} visit={visit} file={file} shows={shows} find={find} />
          ) : (
            <LoadingOrError problem={problem} />
          )}
        </div>
      </BesideFrame>
    </div>
  );
}

/** A first message closes the viewer and puts it back at once. Its files then belong to the new session. */
function afterClosing(): void {
  const sessionId = useSession.getState().id;
  const kept = useBeside.getState().kind === 'file' ? useViewing.getState().visits : [];
  useViewing.setState({ visits: kept.map((visit) => ({ ...visit, sessionId: visit.sessionId ?? sessionId })) });
}

/** Puts the viewed file beside the session. Returns the function that stops doing so. */
export function showViewedFiles(): () => void {
  const stops = [
    useViewing.subscribe(({ visits }) => {
      const visit = visits.at(-1);
      if (visit) showBeside('file', <FileViewer visit={visit} canGoBack={visits.length > 1} />);
    }),
    useBeside.subscribe(({ kind }, before) => {
      if (before.kind === 'file' && kind !== 'file') queueMicrotask(afterClosing);
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
