import { Trash2 } from 'lucide-react';
import { type FormEvent, useEffect, useState } from 'react';
import { defaultCheckSeconds, defaultTries } from '../../src/protocol/events/tasks.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button, IconButton, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords } from '../controls/keys.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { useAction } from '../state/use-action.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { Dependencies } from './draft-dependencies.tsx';
import { type Draft, linked, toStart } from './draft-links.ts';
import { blankDraft, changeDraft, dropDrafts, isWritten, setDrafts, storedDrafts, useDrafts } from './drafts.ts';
import { showPage, useTasks } from './state.ts';

/** Enter in a box of one line would start every task in the form. */
const ignoreEnter = onChords({ Enter: () => {} });

function discard(drafts: Draft[]): void {
  const written = drafts.filter(isWritten);
  const names = written.map(({ title }) => `“${title.trim() || 'Untitled'}”`).join(', ');
  if (written.length === 0) dropDrafts(drafts);
  else
    askFirst({
      title: `Discard ${written.length > 1 ? counted(written.length, 'draft') : 'this draft'}?`,
      verb: 'Discard',
      says: `All that is written for ${names} is deleted.`,
      act: () => dropDrafts(drafts),
    });
}

function DraftFields({ draft, checks, disabled }: { draft: Draft; checks: string[]; disabled?: boolean }) {
  const set = (change: Partial<Draft>) => changeDraft(draft.key, change);
  const number = (label: string, name: 'tries' | 'seconds', usual: number, max: number) => (
    <label className="task-number">
      {label}
      <input
        className="field"
        type="number"
        min={1}
        max={max}
        onKeyDown={ignoreEnter}
        placeholder={String(usual)}
        value={draft[name] ?? ''}
        onChange={({ target }) => set({ [name]: target.value ? Number(target.value) : undefined })}
      />
    </label>
  );
  return (
    <fieldset className="stack task-draft" aria-label={draft.title || 'New task'} disabled={disabled}>
      <div className="row">
        <label className="grow">
          Title
          <input
            className="field"
            required
            maxLength={300}
            onKeyDown={ignoreEnter}
            value={draft.title}
            onChange={({ target }) => set({ title: target.value })}
          />
        </label>
        <IconButton icon={Trash2} label="Discard" onClick={() => discard([draft])} />
      </div>
      <label>
        Description
        <textarea
          className="field"
          placeholder="All that the agent needs. It cannot ask you."
          value={draft.description}
          onChange={({ target }) => set({ description: target.value })}
        />
      </label>
      <div className="row">
        <label className="grow">
          Check
          <textarea
            className="field mono"
            required
            spellCheck={false}
            placeholder="A command that exits with 0 when it is done"
            value={draft.check}
            onChange={({ target }) => set({ check: target.value })}
          />
        </label>
        {number('Tries', 'tries', defaultTries, 20)}
        {number('Seconds to check', 'seconds', defaultCheckSeconds, 86_400)}
      </div>
      {checks.length > 1 && (
        <div className="row task-chips">
          Suggested
          {checks.map((check) => (
            <button key={check} type="button" className="chip" onClick={() => set({ check })}>
              {check}
            </button>
          ))}
        </div>
      )}
      <Dependencies draft={draft} />
    </fieldset>
  );
}

export function TaskForm() {
  const drafts = useDrafts();
  const config = useConfig();
  const { value: checks } = useEngineQuery('tasks.suggest', {}, { alertOnFailure: true });
  const { run, busy, problem } = useAction();
  // A problem is shown only while the drafts are the same as when it arose.
  const [tried, setTried] = useState<Draft[]>();
  const usual = checks?.[0] ?? '';
  // Drafts that an earlier version stored name their dependencies by title.
  useEffect(() => setDrafts(linked(storedDrafts(), useTasks.getState().tasks)), []);
  useEffect(() => {
    if (checks && drafts.length === 0) setDrafts([blankDraft(usual)]);
  }, [checks, drafts.length, usual]);

  const start = (allowDirty: boolean) =>
    run(async () => {
      setTried(drafts);
      const [first] = await call('tasks.add', {
        drafts: toStart(drafts),
        config: { ...config, mode: 'auto' },
        allowDirty,
      });
      if (useTasks.getState().page?.name === 'form') showPage({ name: 'task', id: first?.id });
      dropDrafts(drafts);
    });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    start(false);
  };
  return (
    <form className="sheet-page" onSubmit={submit}>
      <div className="stack sheet-body">
        {drafts.map((draft) => (
          <DraftFields key={draft.key} draft={draft} disabled={busy} checks={checks ?? []} />
        ))}
        <div>
          <LinkButton onClick={() => setDrafts([...drafts, blankDraft(usual)])}>Add another task</LinkButton>
        </div>
      </div>
      <footer className="sheet-foot">
        {problem && tried === drafts && (
          <Callout level="error" text={problem.message}>
            {problem.code === 'git.dirty' && <Button onClick={() => start(true)}>Start without them</Button>}
          </Callout>
        )}
        <div className="row">
          <small className="dim grow clip">{config.model?.name ?? 'An agent'} works in auto mode, in a worktree.</small>
          {drafts.length > 1 && (
            <Button disabled={busy} onClick={() => discard(drafts)}>
              Discard all
            </Button>
          )}
          <Button primary type="submit" disabled={busy}>
            {drafts.length > 1 ? `Start ${drafts.length} tasks` : 'Start task'}
          </Button>
        </div>
      </footer>
    </form>
  );
}
