import './now.css';
import { ListChecks } from 'lucide-react';
import { runnerName } from '../../src/protocol/events/runner.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { showPanel } from '../app/outer-panes.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { elapsed } from '../controls/figures.ts';
import { useClock } from '../controls/use-clock.ts';
import { engineNow } from '../state/link.ts';
import { useRunsElsewhere, useSession } from '../state/session.ts';
import { interrupt } from '../state/session-actions.ts';
import { useOpenPath } from '../state/session-list.ts';
import { isBusy } from '../state/session-tree.ts';
import { showTerminal } from '../state/terminals.ts';
import { activityOf } from './activity.ts';

function TodoProgress() {
  const todos = useSession((session) => session.state.todos);
  if (todos.length === 0) return null;
  const show = () => showPanel('summary');
  return (
    <button type="button" className="tag" title={todos.find(({ status }) => status === 'active')?.text} onClick={show}>
      <ListChecks /> {todos.filter(({ status }) => status === 'done').length} of {todos.length} done
    </button>
  );
}

/** Each tick redraws the window, so the clock grows coarser as a turn goes on. */
const tickAt = (age: number): number => (age < 10_000 ? 1000 : age < 60_000 ? 5000 : 15_000);

const timeOf = (age: number): string =>
  age < 60_000 ? elapsed(age - (age % tickAt(age))) : `${Math.floor(age / 60_000)} min`;

export function NowLine({ turn }: { turn: { startedAt: number; steps: number } }) {
  const { state, live, stopping } = useSession();
  const age = engineNow() - turn.startedAt;
  const now = useClock(live.retry || live.quietSince ? 1000 : tickAt(age));
  const node = useOpenPath().at(-1);
  const working = node?.children.filter(isBusy).map(({ session }) => session.title) ?? [];
  const elsewhere = useRunsElsewhere();
  const prompt = node?.prompts.find(({ sessionId }) => sessionId === node.session.id);
  const { doing, subject, awaited, cause } = activityOf(
    state,
    live,
    { working, stopping: elsewhere && stopping, prompt: prompt?.title },
    now,
  );
  const place = elsewhere && `in ${runnerName(state.turn?.runner)}`;
  const remark = cause ?? awaited;
  const waiting = state.approvals.length > 0;
  const step = Math.max(1, turn.steps + (waiting || awaited || state.openCalls.length > 0 ? 0 : 1));
  return (
    <section className="now row" aria-label="Now">
      <span className={waiting || cause || node?.status === 'waiting' ? 'dot waiting' : 'dot running'} />
      <b className="now-doing">{doing}</b>
      {subject && <ExactCode className="clip" text={subject} />}
      {remark && (
        <span className="clip" title={remark}>
          {remark}
        </span>
      )}
      <span className="dim figure">
        step {step} · {timeOf(age)}
      </span>
      {place && (
        <span className="dim clip" title={place}>
          · {place}
        </span>
      )}
      {working.length > 0 && !awaited && (
        <span className="dim clip" title={working.join(', ')}>
          · {counted(working.length, 'sub-agent')} working
        </span>
      )}
      <span className="grow" />
      {prompt && (
        <LinkButton className="now-doing" onClick={() => showTerminal(prompt.id)}>
          Answer
        </LinkButton>
      )}
      <TodoProgress />
      <button type="button" className="now-stop" onClick={interrupt}>
        Stop <kbd aria-hidden>Esc</kbd>
      </button>
    </section>
  );
}
