import '../worktrees/worktrees.css';
import { Modal } from '../modal/modal.tsx';
import { useAction } from '../state/use-action.ts';
import './tasks.css';
import { useRef } from 'react';
import type { TaskStatus } from '../../src/protocol/events/tasks.ts';
import { Problem } from '../../src/protocol/problem.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { addDrafts } from './drafts.ts';
import { SpecificationForm } from './specification-form.tsx';
import { type Page, showPage, useTasks } from './state.ts';
import { TaskDetails } from './task-details.tsx';
import { TaskForm } from './task-form.tsx';
import { TaskList } from './task-list.tsx';

const groups: Record<string, TaskStatus[]> = {
  'To review': ['passed'],
  Running: ['working', 'checking'],
  Waiting: ['queued', 'blocked'],
  Stopped: ['failed', 'cancelled'],
  Merged: ['merged'],
};

async function importFile(file: File): Promise<void> {
  const text = await file.text();
  if (text.includes('\uFFFD')) throw new Problem('file.unreadable', `${file.name} is not UTF-8. Save it as UTF-8.`);
  const drafts = await call('tasks.parse', { name: file.name, text });
  if (drafts.length === 0) throw new Problem('tasks.invalid', `Every task in ${file.name} is ticked off.`);
  addDrafts(drafts);
  showPage({ name: 'form' });
}

function EmptyBoard() {
  return (
    <div className="session-empty">
      <div className="opening task-empty">
        <h3>No conversation, just a result that passes</h3>
        <p className="dim">
          A task is a description and a check, such as your tests. An agent works on it in a worktree and tries again
          until the check passes. Your branch stays as it is until you merge.
        </p>
        <Button primary onClick={() => showPage({ name: 'form' })}>
          Write a task
        </Button>
      </div>
    </div>
  );
}

function Board({ page }: { page: Page }) {
  const tasks = useTasks((state) => state.tasks);
  const picker = useRef<HTMLInputElement>(null);
  const { run, problem } = useAction();
  const task = page.name === 'task' ? (tasks.find(({ id }) => id === page.id) ?? tasks.at(-1)) : undefined;
  const tools = (
    <>
      <Button onClick={() => showPage({ name: 'form' })}>New task</Button>
      <Button onClick={() => picker.current?.click()}>Import a file</Button>
      <Button onClick={() => showPage({ name: 'specification' })}>Draft from a specification</Button>
      <input
        ref={picker}
        hidden
        type="file"
        accept=".md,.markdown,.txt"
        onChange={({ target }) => {
          const file = target.files?.[0];
          target.value = '';
          if (file) run(() => importFile(file));
        }}
      />
    </>
  );
  return (
    <Modal size="sheet" title="Tasks" tools={tools} onClose={() => showPage(undefined)}>
      {problem && (
        <div className="task-notice">
          <Callout level="error" text={problem.message} />
        </div>
      )}
      <div className="task-board">
        {tasks.length > 0 && (
          <nav aria-label="Board">
            {Object.entries(groups).map(([name, states]) => {
              const members = tasks.filter(({ status }) => states.includes(status));
              return (
                members.length > 0 && (
                  <div key={name}>
                    <h3 className="caption">{name}</h3>
                    <TaskList tasks={members} current={task?.id} />
                  </div>
                )
              );
            })}
          </nav>
        )}
        {page.name === 'form' && <TaskForm />}
        {page.name === 'specification' && <SpecificationForm />}
        {page.name === 'task' && (task ? <TaskDetails key={task.id} task={task} /> : <EmptyBoard />)}
      </div>
    </Modal>
  );
}

export function TaskBoard() {
  const page = useTasks((state) => state.page);
  return page && <Board page={page} />;
}
