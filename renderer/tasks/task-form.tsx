import { Trash2 } from 'lucide-react';
import { type FormEvent, useEffect } from 'react';
import { defaultCheckSeconds, defaultTries } from '../../src/protocol/tasks.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { useLoaded } from '../state/use-loaded.ts';
import { useAction } from '../worktrees/use-action.ts';
import { blankDraft, changeDraft, type Draft, setDrafts, useDrafts } from './drafts.ts';
import { showPage, useTasks } from './state.ts';

const suggest = () => call('tasks.suggest', {});

function DraftFields({ draft, others, checks }: { draft: Draft; others: string[]; checks: string[] }) {
  const set = (change: Partial<Draft>) => changeDraft(draft, { ...draft, ...change });
  const toggle = (name: string) =>
    set({ after: draft.after.includes(name) ? draft.after.filter((one) => one !== name) : [...draft.after, name] });
  const candidates = [...new Set([...others, ...draft.after])].filter(Boolean);
  const number = (label: string, name: 'tries' | 'seconds', usual: number, max: number) => (
    <label className="task-number">
      {label}
      <input
        className="field"
        type="number"
        min={1}
        max={max}
        placeholder={String(usual)}
        value={draft[name] ?? ''}
        onChange={({ target }) => set({ [name]: target.value ? Number(target.value) : undefined })}
      />
    </label>
  );
  return (
    <fieldset className="task-draft" aria-label={draft.title || 'New task'}>
      <div className="row">
        <label className="grow">
          Title
          <input
            className="field"
            required
            maxLength={300}
            value={draft.title}
            onChange={({ target }) => set({ title: target.value })}
          />
        </label>
        <IconButton icon={Trash2} label="Discard" onClick={() => changeDraft(draft, undefined)} />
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
      {candidates.length > 0 && (
        <div className="row task-chips">
          After
          {candidates.map((name) => (
            <button
              key={name}
              type="button"
              className="chip"
              aria-pressed={draft.after.includes(name)}
              onClick={() => toggle(name)}
            >
              <span className="clip">{name}</span>
            </button>
          ))}
        </div>
      )}
    </fieldset>
  );
}

export function TaskForm() {
  const drafts = useDrafts();
  const tasks = useTasks((state) => state.tasks);
  const config = useConfig();
  const checks = useLoaded(suggest);
  const { run, busy, problem } = useAction();
  const usual = checks?.[0] ?? '';
  useEffect(() => {
    if (checks && drafts.length === 0) setDrafts([blankDraft(usual)]);
  }, [checks, drafts.length, usual]);

  const start = (allowDirty: boolean) =>
    run(async () => {
      const [first] = await call('tasks.add', { drafts, config: { ...config, mode: 'auto' }, allowDirty });
      showPage({ name: 'task', id: first?.id });
      setDrafts([]);
    });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    start(false);
  };
  const othersOf = ({ key }: Draft) =>
    [...tasks.filter(({ status }) => status !== 'merged'), ...drafts.filter((other) => other.key !== key)].map(
      ({ title }) => title,
    );
  return (
    <form className="sheet-page" onSubmit={submit}>
      <div className="sheet-body">
        {drafts.map((draft) => (
          <DraftFields key={draft.key} draft={draft} others={othersOf(draft)} checks={checks ?? []} />
        ))}
        <div>
          <button type="button" className="link" onClick={() => setDrafts([...drafts, blankDraft(usual)])}>
            Add another task
          </button>
        </div>
      </div>
      <footer className="sheet-foot">
        {problem && (
          <Callout level="error" text={problem.message}>
            {problem.code === 'git.dirty' && <Button onClick={() => start(true)}>Start without them</Button>}
          </Callout>
        )}
        <div className="row">
          <small className="dim grow clip">{config.model?.name ?? 'An agent'} works in auto mode, in a worktree.</small>
          <Button primary type="submit" disabled={busy}>
            {drafts.length > 1 ? `Start ${drafts.length} tasks` : 'Start task'}
          </Button>
        </div>
      </footer>
    </form>
  );
}
