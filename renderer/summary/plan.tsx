import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import { Markdown } from '../markdown/markdown.tsx';
import { PanelSection } from '../side-panel/panel-parts.tsx';
import { useSession } from '../state/session.ts';

const marks = {
  pending: <Circle role="img" aria-label="To do" />,
  active: <CircleDot role="img" aria-label="Under way" />,
  done: <CircleCheck role="img" aria-label="Done" />,
};

export function Todos() {
  const todos = useSession((session) => session.state.todos);
  if (todos.length === 0) return null;
  return (
    <PanelSection title="To do">
      <ol className="plain-list">
        {[...todos.entries()].map(([position, { text, status }]) => (
          <li key={position} className={`todo ${status}`}>
            {marks[status]} {text}
          </li>
        ))}
      </ol>
    </PanelSection>
  );
}

export function ApprovedPlan({ plan }: { plan?: string }) {
  return (
    plan && (
      <PanelSection title="Approved plan">
        <Markdown text={plan} />
      </PanelSection>
    )
  );
}
