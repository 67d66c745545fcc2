import { once } from 'node:events';
import { shorten } from '../../context/entries.ts';
import { note } from '../../context/notes.ts';
import type { ToolResult } from '../../protocol/events.ts';
import { prompt } from '../../workspace/prompt-files.ts';
import type { Session } from '../session.ts';
import { treeOf } from './lineage.ts';

const longestBackgroundReport = 20_000;

interface Brief {
  callId: string;
  text: string;
  attended: boolean;
}

/** The sub-agents that one turn has set to work. The turn does not end before they do. */
export class Delegation {
  readonly #parent: Session;
  readonly #working = new Map<Session, Promise<unknown>>();

  constructor(parent: Session) {
    this.#parent = parent;
  }

  /** Gives a child its brief, and resolves to what the parent is told. A child's failure is a result like any other. */
  run(child: Session, { callId, text, attended }: Brief, onReport?: (result: ToolResult) => void): Promise<ToolResult> {
    child.send({ text, delivery: 'queue', byAgent: true }, attended);
    const done = child.idle().then(async () => {
      const ending = await endingOf(child);
      this.#working.delete(child);
      this.#parent.log.append({ type: 'agent.finished', callId, ...ending });
      const result = report(child, ending);
      onReport?.(result);
      return result;
    });
    // It rejects only when the ledger cannot be written, which the parent's own next write reports.
    this.#working.set(
      child,
      done.catch(() => {}),
    );
    return done;
  }

  /** The same, with the result left as a note for the parent's next step. */
  runInBackground(child: Session, brief: Brief): void {
    void this.run(child, brief, ({ output }) => {
      const told = note('agent-report', { text: shorten(output, longestBackgroundReport) });
      this.#parent.log.append({ ...told, type: 'note.queued' });
    });
  }

  /** Waits until a sub-agent has finished or the user has interjected. It returns at once when none is working. */
  async news(signal: AbortSignal): Promise<void> {
    const { log } = this.#parent;
    while (this.#working.size > 0 && !log.hasNews) {
      const heard = new AbortController();
      const event = once(log, 'events', { signal: AbortSignal.any([signal, heard.signal]) });
      await Promise.race([event, ...this.#working.values()]).finally(() => heard.abort());
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#working].flatMap(([child, done]) => [child.interrupt(), done]));
  }
}

/** The worktree that a sub-agent does not share with its parent. */
const ownWorktree = ({ log, parent }: Session) =>
  log.state.worktree?.branch === parent?.log.state.worktree?.branch ? undefined : log.state.worktree;

async function endingOf(child: Session) {
  const { title, answer, lastOutcome: outcome = 'failed', lastProblem } = child.log.state;
  const own = ownWorktree(child);
  const saved = own && (await child.host.worktrees.save(own, title).catch(() => undefined));
  const files = saved ?? [...new Set(treeOf(child).flatMap(({ log }) => log.state.changedFiles))];
  return { outcome, answer, files, problem: lastProblem?.message };
}

function report(child: Session, { outcome, ...told }: Awaited<ReturnType<typeof endingOf>>): ToolResult {
  const { log } = child;
  const values = { id: log.id, title: log.state.title, ...told, branch: ownWorktree(child)?.branch, [outcome]: true };
  const status = ({ completed: 'ok', failed: 'error', interrupted: 'interrupted' } as const)[outcome];
  const ending = ({ completed: 'finished', failed: 'failed', interrupted: 'stopped' } as const)[outcome];
  return { status, output: prompt('tools/agent', 'report', values), outcome: ending };
}
