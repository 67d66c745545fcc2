import { useState } from 'react';
import {
  type Attempt,
  describeFlag,
  hasPassed,
  isRunning,
  isUnderWay,
  type Task,
} from '../../src/protocol/events/tasks.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Output } from '../code/output.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { spentIn } from '../controls/figures.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { openSession, useSessionList } from '../state/session-list.ts';
import { useAction } from '../state/use-action.ts';
import { MergeReview } from '../worktrees/merge-review.tsx';
import { Removal } from '../worktrees/removal.tsx';
import { showPage, useMark, useTasks } from './state.ts';

function AttemptCard({ task, attempt, number }: { task: Task; attempt: Attempt; number: number }) {
  const { sessionId, check, commit, flags = [] } = attempt;
  const node = useSessionList(({ nodes }) => nodes.get(sessionId));
  const running = !check && isRunning(task);
  const asks = node?.status === 'waiting';
  const work = asks ? 'Needs you' : node?.session.sentence || 'Starting';
  const doing = task.status === 'checking' ? 'Running the check' : work;
  const activity = asks ? 'waiting' : running ? 'running' : 'idle';
  const state = check ? (check.passed ? 'Passed' : `Failed: ${check.outcome}`) : running ? doing : 'Not finished';
  const stepIn = () => {
    showPage(undefined);
    openSession(sessionId);
  };
  return (
    <section className="stack task-attempt" aria-label={`Try ${number}`}>
      <div className="row">
        <span className={`dot ${check ? (check.passed ? 'done' : 'failed') : activity}`} />
        <b className="figure">Try {number}</b>
        <span className="grow clip dim">{state}</span>
        {node && (
          <small className="figure dim">
            {counted(node.steps, 'step')}
            {node.usage.cost ? ` · ${spentIn(node.usage)}` : ''}
          </small>
        )}
        <LinkButton onClick={stepIn}>Step in</LinkButton>
      </div>
      {flags.map((flag) => (
        <p key={flag.kind} className="asking">
          {describeFlag(flag)}
        </p>
      ))}
      {check && (
        <details open={!check.passed && attempt === task.attempts.at(-1)}>
          <summary className="dim">Check output</summary>
          <Output text={check.output || 'It printed nothing.'} />
          {!check.passed && (
            <small className="dim">
              This attempt is kept as commit <code>{commit?.slice(0, 12)}</code>.
            </small>
          )}
        </details>
      )}
    </section>
  );
}

async function askToRemove(task: Task): Promise<void> {
  const { id: taskId, title } = task;
  const preview = await call('task.previewRemoval', { taskId });
  askFirst({
    title: 'Remove this task?',
    verb: isRunning(task) ? 'Stop and remove' : 'Remove',
    says: (
      <>
        <p>“{title}” leaves the board for good, with its description, its check and the results of its tries.</p>
        <Removal {...preview} />
      </>
    ),
    act: () => call('task.remove', { taskId }),
  });
}

export function TaskDetails({ task }: { task: Task }) {
  const { id: taskId, title, description, check, status, attempts, problem: cause } = task;
  const needs = useTasks((state) => state.tasks).filter(({ id }) => task.needs.includes(id));
  const config = useConfig();
  const [reviewing, setReviewing] = useState(false);
  const { run, busy, problem } = useAction();
  const { tone, word } = useMark(task);
  const last = attempts.at(-1);
  if (reviewing && last)
    return <MergeReview sessionId={last.sessionId} flags={last.flags} onDone={() => setReviewing(false)} />;

  const open = isUnderWay(task) || status === 'blocked';
  const retry = () => run(() => call('task.retry', { taskId, config: { ...config, mode: 'auto' } }));
  return (
    <section className="sheet-page" aria-label="Task">
      <div className="stack sheet-body">
        <div className="row task-title">
          <h3 className="grow">{title}</h3>
          <span className={`figure ${tone}`} role="status">
            {word}
          </span>
        </div>
        {description && <p className="task-description">{description}</p>}
        <dl className="task-facts">
          <dt>Check</dt>
          <dd className="mono">
            <ExactText text={check} />
          </dd>
          <dt>Branch</dt>
          <dd className="mono">{task.worktree.branch}</dd>
          {needs.length > 0 && (
            <>
              <dt>After</dt>
              <dd>{needs.map((other) => other.title).join(', ')}</dd>
            </>
          )}
        </dl>
        {cause && <Callout level={status === 'failed' ? 'error' : 'warning'} text={cause.message} />}
        {attempts.map((attempt, index) => (
          <AttemptCard key={attempt.sessionId} task={task} attempt={attempt} number={index + 1} />
        ))}
      </div>
      <footer className="sheet-foot">
        {problem && <Callout level="error" text={problem.message} />}
        <div className="row">
          <Button disabled={busy} onClick={() => run(() => askToRemove(task))}>
            Remove
          </Button>
          <span className="grow" />
          {open && (
            <Button disabled={busy} onClick={() => run(() => call('task.cancel', { taskId }))}>
              Cancel task
            </Button>
          )}
          {!open && !hasPassed(task) && (
            <Button primary disabled={busy} onClick={retry}>
              Retry
            </Button>
          )}
          {status === 'passed' && (
            <Button primary onClick={() => setReviewing(true)}>
              Review and merge
            </Button>
          )}
        </div>
      </footer>
    </section>
  );
}
