import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import { Markdown } from '../markdown/markdown.tsx';
import { useSession } from '../state/session.ts';

const marks = {
  pending: <Circle role="img" aria-label="To do" />,
  active: <CircleDot role="img" aria-label="Under way" />,
  done: <CircleCheck role="img" aria-label="Done" />,
};

export function PlanPanel() {
  const todos = useSession((session) => session.state.todos);
  const plan = useSession((session) => session.transcript.plan);
  if (todos.length === 0 && !plan) {
    return <p className="dim side-panel-empty">The agent’s to-do list, and any plan that you approve, appear here.</p>;
  }
  return (
    <>
      {todos.length > 0 && (
        <>
          <h2 className="caption">To do</h2>
          <ol className="plain-list">
            {[...todos.entries()].map(([position, { text, status }]) => (
              <li key={position} className={`todo ${status}`}>
                {marks[status]} {text}
              </li>
            ))}
          </ol>
        </>
      )}
      {plan && (
        <>
          <h2 className="caption">Approved plan</h2>
          <Markdown text={plan} />
        </>
      )}
    </>
  );
}
