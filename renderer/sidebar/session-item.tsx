import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from '../controls/buttons.tsx';
import { age } from '../controls/figures.ts';
import { InlineEdit } from '../controls/inline-edit.tsx';
import { onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { openSession } from '../state/session-list.ts';
import type { SessionNode } from '../state/session-tree.ts';
import { useView } from '../state/view.ts';
import { askToDelete } from './delete-session.tsx';

const marks = {
  waiting: { word: 'needs you', tone: 'asking' },
  running: { word: 'working', tone: 'dim' },
  failed: { word: 'failed', tone: 'bad' },
  done: { word: 'finished', tone: 'good' },
  idle: { word: undefined, tone: 'dim' },
};

export function SessionItem({ node: { session, status }, now }: { node: SessionNode; now: number }) {
  const { id, title, updatedAt } = session;
  const current = useSession((session) => session.id === id);
  const unseen = useView((view) => view.unseen?.includes(id));
  const [renaming, setRenaming] = useState(false);
  const finishRenaming = (renamed?: string) => {
    setRenaming(false);
    if (renamed) attempt(call('session.rename', { sessionId: id, title: renamed.trim() }));
  };
  if (renaming)
    return (
      <div className="row">
        <InlineEdit label="Title" initial={title} onDone={finishRenaming} />
      </div>
    );

  const mark = status === 'idle' && unseen ? 'done' : status;
  const { word = age(updatedAt, now), tone } = marks[mark];
  const rename = () => setRenaming(true);
  const remove = () => attempt(askToDelete(session));
  return (
    <div className="session-item">
      <button
        type="button"
        className="row list-item"
        aria-current={current}
        title={title}
        onClick={() => openSession(id)}
        onDoubleClick={rename}
        onKeyDown={onChords({ F2: rename, ...(!session.parentId && { Delete: remove }) })}
      >
        <span className={`dot ${mark}`} />
        <span className="grow clip">{title || 'Untitled'}</span>
        <small className={`figure ${tone}`}>{word}</small>
      </button>
      <span className="session-actions">
        <IconButton small icon={Pencil} label="Rename" tabIndex={-1} onClick={rename} />
        {!session.parentId && <IconButton small icon={Trash2} label="Delete…" tabIndex={-1} onClick={remove} />}
      </span>
    </div>
  );
}
