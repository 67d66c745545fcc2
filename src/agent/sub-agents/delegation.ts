import { once } from 'node:events';
import { shorten } from '../../context/entries.ts';
import { note } from '../../context/notes.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import type { SessionHandle } from '../session/scope.ts';
import { reportOf, resultOf } from './report.ts';

const longestBackgroundReport = 20_000;

interface Brief {
  callId: string;
  text: string;
  attended: boolean;
}

/** Leaves a sub-agent's report as a note for a session's next step. */
export function leaveReport({ log }: SessionHandle, output: string): void {
  log.append({ ...note('agent-report', { text: shorten(output, longestBackgroundReport) }), type: 'note.queued' });
}

/** The sub-agents that one turn has set to work. The turn does not end before they do. */
export class Delegation {
  readonly #parent: SessionHandle;
  readonly #working = new Map<SessionHandle, Promise<unknown>>();

  constructor(parent: SessionHandle) {
    this.#parent = parent;
  }

  /** Gives a child its brief, and resolves to what the parent is told. A child's failure is a result like any other. */
  run(
    child: SessionHandle,
    { callId, text, attended }: Brief,
    onReport?: (result: ToolResult) => void,
  ): Promise<ToolResult> {
    child.send({ text, delivery: 'queue', byAgent: true }, attended);
    const done = reportOf(child, true).then((report) => {
      this.#parent.log.append({ type: 'agent.finished', callId, ...report });
      const result = resultOf(child, report);
      onReport?.(result);
      return result;
    });
    this.waitFor(child, done);
    return done;
  }

  /** Keeps the turn from ending before `done`, and has its end stop the child. */
  waitFor(child: SessionHandle, done: Promise<unknown>): void {
    // It rejects only when the ledger cannot be written, which the parent's own next write reports.
    const over: Promise<unknown> = done
      .catch(() => {})
      .then(() => this.#working.get(child) === over && this.#working.delete(child));
    this.#working.set(child, over);
  }

  /** The same, with the result left as a note for the parent's next step. */
  runInBackground(child: SessionHandle, brief: Brief): void {
    void this.run(child, brief, ({ output }) => leaveReport(this.#parent, output));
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
