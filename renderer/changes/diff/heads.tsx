// The rows above a file and above a hunk, where each is kept or reverted.

import { Check, ChevronRight, ExternalLink, Eye, TriangleAlert, Undo2 } from 'lucide-react';
import { use } from 'react';
import type { Warning } from '../../../src/protocol/audit.ts';
import { type ChangedFile, isGitScope, type Part, type Scope } from '../../../src/protocol/events/changes.ts';
import { counted } from '../../../src/protocol/text/figures.ts';
import { WarningLink } from '../../audit/warning-view.tsx';
import { closeBeside } from '../../beside/beside.ts';
import { DiffCounts } from '../../code/diff-view.tsx';
import { IconButton } from '../../controls/buttons.tsx';
import { ExactCode } from '../../controls/exact-text.tsx';
import { isNarrow } from '../../narrow/screen.ts';
import { attempt } from '../../state/alert.ts';
import { call } from '../../state/bridge.ts';
import { useOffers } from '../../state/device.ts';
import { openInEditor, viewFile } from '../../viewer/viewing.ts';
import { PathLabel } from '../file-list.tsx';
import { revert } from '../reverting.tsx';
import { setViewed } from '../viewed.ts';
import { aboutYours, byWriters } from '../writers.ts';
import { bringToTop, stops } from './moving.ts';
import { type DiffRow, firstChange } from './rows.ts';
import { Scroller } from './when-near.tsx';

interface HeadProps {
  sessionId?: string;
  scope: Scope;
  file: ChangedFile;
}

const conflictOf = ({ mixed }: Part) => (mixed ? 'you edited these lines too' : 'these lines were edited since');

/** The buttons act only on the parts shown, so a change that arrives meanwhile is not kept or reverted unseen. */
function KeepOrRevert({ sessionId, scope, file, parts, what }: HeadProps & { parts: Part[]; what: string }) {
  const kept = parts.every((part) => part.kept);
  const ours = parts.filter(({ standing }) => standing !== 'fixed');
  const mayRevert = useOffers('changes.revert');
  if (!sessionId || ours.length === 0) return null;
  const selection = { sessionId, scope, paths: [file.path], ids: ours.map(({ id }) => id) };
  const stuck = ours.every(({ standing }) => standing === 'conflict');
  return (
    <>
      <button
        type="button"
        className="verdict"
        hidden={!mayRevert}
        aria-label={`Revert ${what}`}
        disabled={stuck}
        title={stuck ? 'Reverting would lose later edits to these lines.' : undefined}
        onClick={() => attempt(revert(selection))}
      >
        <Undo2 /> Revert
      </button>
      <button
        type="button"
        className="verdict"
        hidden={isGitScope(scope)}
        aria-label={`Keep ${what}`}
        aria-pressed={kept}
        // The second click of a double click is ignored, since it would undo the first.
        onClick={({ detail: clicks }) => clicks < 2 && attempt(call('changes.keep', { ...selection, kept: !kept }))}
      >
        <Check /> {kept ? 'Kept' : 'Keep'}
      </button>
    </>
  );
}

function firstChangedLine({ hunks: [hunk] }: ChangedFile): number | undefined {
  return hunk && Math.max(1, hunk.newStart + hunk.lines.findIndex((line) => !line.startsWith(' ')));
}

interface FileHeadProps extends HeadProps {
  viewed: boolean;
  open: boolean;
  /** How many comments and threads the file has. */
  remarks: number;
  onToggle(): void;
}

/** It stays at the top while its file is scrolled through. */
export function FileHead({ sessionId, file, viewed, open, remarks, onToggle }: FileHeadProps) {
  const { path, movedFrom, change } = file;
  const list = use(Scroller);
  const place = { sessionId, path, line: firstChangedLine(file) };
  /** Folding a file from its middle would otherwise skip the ones after it. */
  const holdInView = (control: Element) => {
    const section = control.closest(stops.file);
    if (list && section && section.getBoundingClientRect().top < list.getBoundingClientRect().top)
      bringToTop(list, section);
  };
  return (
    <div className="row file-head">
      <button
        type="button"
        className="row grow file-name"
        title={path}
        aria-expanded={open}
        onClick={(event) => {
          holdInView(event.currentTarget);
          onToggle();
        }}
      >
        <ChevronRight />
        <PathLabel path={path} />
        {change !== 'modified' && <span className="tag">{change === 'added' ? 'new' : 'deleted'}</span>}
        {movedFrom && <span className="tag">renamed</span>}
        {!open && remarks > 0 && <span className="tag">{counted(remarks, 'comment')}</span>}
      </button>
      {file.added + file.removed > 0 && <DiffCounts diffs={[file]} />}
      {change !== 'deleted' && (
        <>
          <IconButton small icon={Eye} label={`View ${path}`} onClick={() => viewFile(place)} />
          <IconButton
            small
            needs="window.openInEditor"
            icon={ExternalLink}
            label={`Open ${path} in editor`}
            onClick={() => openInEditor(place)}
          />
        </>
      )}
      <label className="verdict">
        <input
          type="checkbox"
          aria-label={`Viewed ${path}`}
          checked={viewed}
          onChange={({ target }) => {
            holdInView(target);
            setViewed(file, target.checked);
          }}
        />
        Viewed
      </label>
    </div>
  );
}

/** Who changed a file and what is known about it. A `brief` one shows only its warnings. */
export function FileFacts({ warnings, brief, ...head }: HeadProps & { warnings?: Warning[]; brief: boolean }) {
  const { path, movedFrom, by, writers, authors, editedSince, remark, whole, parts } = head.file;
  const stuck = whole ? parts.find(({ standing }) => standing === 'conflict') : undefined;
  const inDoubt = by === 'command' && (writers?.includes('agent') ?? true);
  const hint = inDoubt ? 'It may be a save of your own.' : writers?.includes('user') ? aboutYours : undefined;
  return (
    <div className="file-facts">
      {!brief && (
        <div className="row">
          <small className="grow dim" title={hint}>
            {writers ? byWriters(writers, authors) : inDoubt ? 'during a command' : 'by the agent'}
            {writers && inDoubt && ', or by you during a command'}
            {stuck ? <span className="asking"> · {conflictOf(stuck)}</span> : editedSince && ' · edited since'}
            {movedFrom && (
              <>
                {' · was '}
                <ExactCode text={movedFrom} />
              </>
            )}
          </small>
          <KeepOrRevert {...head} parts={parts} what={path} />
        </div>
      )}
      {warnings?.map((warning) => (
        // On a phone the diff covers the step that the link leads to.
        <div key={warning.id} className="file-warning" onClickCapture={() => isNarrow() && closeBeside()}>
          <TriangleAlert /> <WarningLink warning={warning} within={path} />
        </div>
      ))}
      {!brief && remark && <small className="file-remark dim">{remark}</small>}
    </div>
  );
}

export function HunkHead({
  row: { part, lines, first },
  ...head
}: HeadProps & { row: Extract<DiffRow, { kind: 'hunk' }> }) {
  const { parts, path, writers = [], authors } = head.file;
  const stop = first ? '' : 'diff-stop';
  const isMixed = writers.length > 1 && part?.writers;
  // A lone hunk is kept or reverted with its file.
  if (
    !part ||
    (part.standing === 'fixed' ? !isMixed || parts.length === 1 : part.standing === 'applied' && parts.length === 1)
  )
    return <div className={stop} />;
  return (
    <div className={`row hunk-head ${stop}`}>
      <small className="grow dim">
        Line {firstChange(lines) ?? 1}
        {isMixed && ` · ${byWriters(isMixed, authors)}`}
        {part.standing === 'conflict' && <span className="asking"> · {conflictOf(part)}</span>}
      </small>
      <KeepOrRevert {...head} parts={[part]} what={`hunk ${parts.indexOf(part) + 1} of ${path}`} />
    </div>
  );
}
