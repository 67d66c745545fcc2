import './storage.css';
import { Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import { type StorageKind, type StorageReport, type StoredSession, storageKinds } from '../../src/protocol/storage.ts';
import { byteSize, counted } from '../../src/protocol/text/figures.ts';
import { Button, IconButton, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { age } from '../controls/figures.ts';
import { askToDelete } from '../sidebar/manage-session.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { engineNow } from '../state/link.ts';
import { useSessionList } from '../state/session-list.ts';
import { isBusy } from '../state/session-tree.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onFocus, refresh, useEngineQuery } from '../state/use-engine-query.ts';

const kinds: Record<StorageKind, { label: string; hint: string }> = {
  conversations: { label: 'Conversations', hint: 'Messages, calls and results, in ledger.db' },
  images: { label: 'Images', hint: 'Images and attached files, in blobs' },
  output: { label: 'Command output', hint: 'Whole copies of long output, in outputs' },
  checkpoints: { label: 'Checkpoints', hint: 'What undo puts back, in checkpoints' },
  worktrees: { label: 'Worktrees', hint: 'Remove one from its session or task' },
  models: { label: 'Local models', hint: 'Remove one under Models or Code search' },
  search: { label: 'Search index', hint: 'Made again from the conversations if search.db is deleted' },
  codeIndex: {
    label: 'Code index',
    hint: 'For searching your projects’ code, in code-index. It is made again when needed',
  },
  logs: { label: 'Logs', hint: 'In logs' },
  setAside: { label: 'Set-aside files', hint: 'Files that were moved out of harm’s way, in set-aside and recovery' },
  damaged: { label: 'Damaged database', hint: 'A ledger that could not be read and was set aside' },
  other: { label: 'Settings and caches', hint: 'Everything else in the folder' },
};

const waysToFree = {
  task: 'To delete it, remove its task first',
  worktree: 'To delete it, merge or remove its worktree first',
};
const pageSize = 50;

const size = (bytes: number) => (bytes === 0 ? 'None' : byteSize(bytes));

const measureAgain = () => refresh('storage.measure');
const refreshOn: Trigger[] = [onFocus, (changed) => onPush('session', ({ session }) => isBusy(session) || changed())];

function ClearCodeIndex() {
  const clear = () => attempt(call('storage.clearCodeIndex', {}).finally(measureAgain));
  return (
    <>
      {' '}
      <LinkButton needs="storage.clearCodeIndex" aria-label="Clear the code index" onClick={clear}>
        Clear
      </LinkButton>
    </>
  );
}

function Kinds({ report: { bytes, total } }: { report: StorageReport }) {
  const shown = storageKinds.filter((kind) => kind !== 'damaged' || bytes.damaged > 0);
  return (
    <dl className="storage-kinds">
      {shown.map((kind) => (
        <div key={kind} className="row" title={kinds[kind].hint}>
          <dt className="grow clip">
            {kinds[kind].label}
            {kind === 'codeIndex' && bytes.codeIndex > 0 && <ClearCodeIndex />}
          </dt>
          <dd className={bytes[kind] > 0 ? 'row figure' : 'row figure dim'}>
            {size(bytes[kind])}
            <span className="storage-share" aria-hidden>
              <span style={{ width: `${(100 * bytes[kind]) / total}%` }} />
            </span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function SessionRow({ session, onDelete }: { session: StoredSession; onDelete(): void }) {
  const { project, projectGone, archived, keptBy, bytes, total, updatedAt } = session;
  const title = session.title || 'Untitled';
  const parts = storageKinds.flatMap((kind) => (bytes[kind] ? [`${kinds[kind].label}: ${size(bytes[kind])}`] : []));
  return (
    <li className="row">
      <div className="grow">
        <div className="row">
          <span className="clip" title={title}>
            {title}
          </span>
          {archived && <span className="tag">archived</span>}
          {keptBy && <span className="tag">{keptBy}</span>}
        </div>
        <small className="row dim">
          <span className="clip" title={project}>
            {project.split(/[\\/]/).at(-1)}
            {projectGone && ' (folder is gone)'} · {age(updatedAt, engineNow())}
            {keptBy && !projectGone && ` · ${waysToFree[keptBy]}`}
          </span>
        </small>
      </div>
      <span className="figure" title={parts.join('\n')}>
        {size(total)}
      </span>
      <IconButton icon={Trash2} label={`Delete ${title}…`} disabled={keptBy && !projectGone} onClick={onDelete} />
    </li>
  );
}

export function StorageSection() {
  const { value: report, problem } = useEngineQuery('storage.measure', {}, { refreshOn });
  const [shown, setShown] = useState(pageSize);
  const [gone, setGone] = useState<string[]>([]);
  useEffect(() => onPush('deleted', ({ sessionIds }) => setGone((ids) => [...ids, ...sessionIds])), []);
  const nodes = useSessionList((list) => list.nodes);
  if (problem) {
    return (
      <Callout level="error" text={`The storage could not be measured: ${problem}`}>
        <Button onClick={measureAgain}>Try again</Button>
      </Callout>
    );
  }
  if (!report)
    return (
      <p className="dim" role="status">
        Measuring…
      </p>
    );
  const { home, total } = report;
  const sessions = report.sessions.filter(({ id }) => !gone.includes(id));
  const remove = (session: StoredSession) => {
    const node = nodes.get(session.id);
    askToDelete({ ...session, busy: node !== undefined && isBusy(node) }, measureAgain);
  };
  return (
    <>
      <p className="storage-total">
        <b role="status">{size(total)}</b>{' '}
        <span className="dim">
          in <code>{home}</code>
        </span>
      </p>
      <Kinds report={report} />
      <h4 className="caption">
        {sessions.length > 1 ? `${counted(sessions.length, 'session')}, biggest first` : 'Sessions'}
      </h4>
      {sessions.length === 0 && <p className="dim">No session is stored.</p>}
      <ul className="plain-list storage-sessions" aria-label="Stored sessions">
        {sessions.slice(0, shown).map((session) => (
          <SessionRow key={session.id} session={session} onDelete={() => remove(session)} />
        ))}
      </ul>
      {sessions.length > shown && (
        <LinkButton className="storage-more" data-repeats onClick={() => setShown(shown + pageSize)}>
          Show more
        </LinkButton>
      )}
    </>
  );
}
