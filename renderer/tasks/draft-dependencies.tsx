import { titleKey } from '../../src/protocol/events/tasks.ts';
import type { Draft } from './draft-links.ts';
import { changeDraft, useDrafts } from './drafts.ts';
import { useTasks } from './state.ts';

const toggled = (list: string[], item: string) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

/** Shows a chip for each task that a draft could depend on. Those that it depends on are pressed. */
export function Dependencies({ draft }: { draft: Draft }) {
  const { key, after, needs = [] } = draft;
  const tasks = useTasks((state) => state.tasks);
  const others = useDrafts().filter((other) => other.key !== key);
  const titles = new Map([
    ...tasks
      .filter(({ id, status }) => status !== 'merged' || needs.includes(id))
      .map(({ id, title }) => [id, title] as const),
    ...others
      .filter((other) => other.title || needs.includes(other.key))
      .map((other) => [other.key, other.title || 'Untitled'] as const),
  ]);
  const chip = (id: string, title: string, pressed: boolean, change: Partial<Draft>) => (
    <button
      key={id}
      type="button"
      className="chip"
      title={title}
      aria-pressed={pressed}
      onClick={() => changeDraft(key, change)}
    >
      <span className="clip">{title}</span>
    </button>
  );
  const isTitle = (name: string) => [...tasks, ...others].some(({ title }) => titleKey(title) === titleKey(name));
  const chips = [
    ...[...new Set([...titles.keys(), ...needs])].map((id) =>
      chip(id, titles.get(id) ?? 'A removed task', needs.includes(id), { needs: toggled(needs, id) }),
    ),
    ...[...new Set(after)].map((name) =>
      chip(name, isTitle(name) ? name : `No such task: ${name}`, true, { after: toggled(after, name) }),
    ),
  ];
  return chips.length > 0 && <div className="row task-chips">After{chips}</div>;
}
