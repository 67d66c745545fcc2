import { Archive, ArchiveRestore, Pencil, Trash2 } from 'lucide-react';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { age } from '../controls/figures.ts';
import { InlineEdit } from '../controls/inline-edit.tsx';
import { onChords } from '../controls/keys.ts';
import { useSessionPull } from '../pull-requests/session-pulls.ts';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { openSession } from '../state/session-list.ts';
import { isBusy, type SessionNode } from '../state/session-tree.ts';
import { useView } from '../state/view.ts';
import { askToDelete, renameSession, toggleArchived } from './manage-session.tsx';
import { type RowAction, RowMenu } from './row-menu.tsx';

const marks = {
  waiting: { word: 'needs you', tone: 'asking' },
  running: { word: 'working', tone: 'dim' },
  failed: { word: 'failed', tone: 'bad' },
  done: { word: 'finished', tone: 'good' },
  idle: { word: undefined, tone: 'dim' },
};

export function SessionItem({ node, now }: { node: SessionNode; now: number }) {
  const { id, title, updatedAt, parentId, archived, receipt } = node.session;
  const current = useSession((session) => session.id === id);
  const unseen = useView((view) => view.unseen?.includes(id));
  const pull = useSessionPull(id);
  const [renaming, setRenaming] = useState(false);
  const [menuOpen, setMenuOpen] = useState(false);
  const row = useRef<HTMLButtonElement>(null);
  const finishRenaming = (renamed?: string) => {
    const byKey = document.activeElement instanceof HTMLInputElement;
    flushSync(() => setRenaming(false));
    if (byKey) row.current?.focus();
    if (renamed) attempt(renameSession(id, renamed));
  };
  if (renaming)
    return (
      <div className="row">
        <InlineEdit label="Title" initial={title} onDone={finishRenaming} />
      </div>
    );

  const status = node.prompts.length > 0 ? 'waiting' : node.status;
  const mark = status === 'idle' && unseen ? 'done' : status;
  const { word = age(updatedAt, now), tone } = marks[mark];
  const warned = Boolean(receipt?.warnings || receipt?.earlierWarnings);
  const facts = [pull && `pull request ${pull.number} ${pull.state}`, receipt?.headline].filter(Boolean);
  // The line is cut short, so what matters more comes first.
  const news = (warned ? facts.toReversed() : facts).join(' · ');
  const rename = () => setRenaming(true);
  const remove = () => askToDelete({ id, title, busy: isBusy(node) });
  const archiveOrRestore = () => {
    if (!isBusy(node) && node.commands.length === 0) focusNeighbour(row.current);
    toggleArchived(node);
  };
  const actions: RowAction[] = [{ label: 'Rename', icon: Pencil, key: 'F2', run: rename }];
  if (!parentId) {
    actions.push(
      { label: archived ? 'Restore' : 'Archive', icon: archived ? ArchiveRestore : Archive, run: archiveOrRestore },
      { label: 'Delete…', icon: Trash2, key: 'Del', run: remove },
    );
  }
  const openMenu = () => setMenuOpen(true);
  return (
    <div className="session-item">
      <button
        ref={row}
        type="button"
        className="row list-item"
        aria-current={current}
        title={news ? `${title}\n${news}` : title}
        onClick={() => openSession(id)}
        onDoubleClick={rename}
        onContextMenu={(event) => {
          event.preventDefault();
          openMenu();
        }}
        onKeyDown={onChords({ F2: rename, 'Shift+F10': openMenu, ...(!parentId && { Delete: remove }) })}
      >
        <span className={`dot ${warned && (mark === 'idle' || mark === 'done') ? 'waiting' : mark}`} />
        <span className="grow clip">{title || 'Untitled'}</span>
        <small className={`figure ${warned && mark === 'done' ? 'asking' : tone}`}>{word}</small>
        {news && <small className={`clip session-receipt ${warned ? 'asking' : 'dim'}`}>{news}</small>}
      </button>
      <RowMenu actions={actions} open={menuOpen} onOpenChange={setMenuOpen} row={row} tabbable={current} />
    </div>
  );
}

/** Call this before a row leaves the list, so that the keyboard focus stays near its place. */
function focusNeighbour(row: HTMLElement | null): void {
  const item = row?.closest('li');
  const beside = item?.nextElementSibling ?? item?.previousElementSibling ?? item?.closest('nav');
  beside?.querySelector('button')?.focus();
}
