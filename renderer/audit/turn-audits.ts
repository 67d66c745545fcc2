// The checks, warnings and receipts of the turns that the loaded pages touch.
import { replaceEqualDeep } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Check, CodeErrors, TurnAudit } from '../../src/protocol/audit.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { call, onPush } from '../state/bridge.ts';
import { usePages } from '../state/pages.ts';
import { useSessionList } from '../state/session-list.ts';
import { pathTo } from '../state/session-tree.ts';

interface Audits {
  /** Absent until the first answer for the open session. */
  turns?: TurnAudit[];
  /** By the id of their call, or by their event if the user ran them. */
  checks: Map<string | number, Check[]>;
  /** By the id of their call, the errors that it caused. */
  errorMarks: Map<string, CodeErrors['calls'][number]>;
  /** Why the last read failed. The turns are then out of date. */
  problem?: string;
}

const nothingRead: Audits = { turns: undefined, checks: new Map(), errorMarks: new Map(), problem: undefined };

export const useAudits = create<Audits>(() => nothingRead);

/** Whatever is unchanged keeps its identity, so that its row is not drawn again. */
function absorb(arrived: TurnAudit[]): void {
  const before = useAudits.getState();
  const known = new Map(before.turns?.map((turn) => [turn.from, turn]));
  const turns = arrived.map((turn) => replaceEqualDeep(known.get(turn.from), turn));
  const checks = Map.groupBy(
    turns.flatMap((turn) => turn.checks),
    ({ callId, seq }) => callId ?? seq,
  );
  for (const [key, group] of checks) checks.set(key, replaceEqualDeep(before.checks.get(key), group));
  const errorMarks = new Map(turns.flatMap((turn) => turn.codeErrors?.calls ?? []).map((mark) => [mark.callId, mark]));
  useAudits.setState({ turns, checks, errorMarks, problem: undefined });
}

/** The least time between two reads. */
const restMs = 250;

/** Reads for one session. Any number of changes during a read or the rest after it lead to one more read. */
function readerOf(sessionId: string): () => void {
  let [reading, stale] = [false, false];
  const isCurrent = () => refresh === changed;
  async function read(): Promise<void> {
    const { transcript, later } = usePages.getState();
    const from = transcript.events[0]?.seq;
    if (from === undefined) return;
    const through = later ? transcript.events.at(-1)?.seq : undefined;
    try {
      const turns = await call('audit.read', { sessionId, from, through });
      if (isCurrent()) absorb(turns);
    } catch (error) {
      if (isCurrent()) useAudits.setState({ problem: describeProblem(error).message });
    }
  }
  async function readWhileStale(): Promise<void> {
    reading = true;
    // The rows are painted first, since the first read of a long session keeps the engine busy.
    await afterPaint();
    while (stale && isCurrent()) {
      stale = false;
      await read();
      await new Promise((rested) => setTimeout(rested, restMs));
    }
    reading = false;
  }
  function changed(): void {
    stale = true;
    if (!reading) void readWhileStale();
  }
  return changed;
}

/** A hidden window paints no frames, so the wait has a limit. */
const afterPaint = () =>
  new Promise((painted) => {
    requestAnimationFrame(() => setTimeout(painted));
    setTimeout(painted, restMs);
  });

let refresh: (() => void) | undefined;

export const refreshAudits = (): void => refresh?.();

usePages.subscribe(({ sessionId, transcript }, before) => {
  if (sessionId !== before.sessionId) {
    refresh = sessionId === undefined ? undefined : readerOf(sessionId);
    useAudits.setState(nothingRead);
  }
  if (transcript !== before.transcript && transcript.events.length > 0) refreshAudits();
});

// A later event can settle or dismiss a warning on the loaded pages, even while the reader is far from the end.
onPush('events', ({ sessionId }) => sessionId === usePages.getState().sessionId && refreshAudits());

// The user may have mended a file in another program.
window.addEventListener('focus', refreshAudits);

// A window gets no events of a sub-agent, only its summary.
onPush('session', ({ session: { parentId } }) => {
  const above = pathTo(useSessionList.getState().nodes, parentId);
  if (above.some(({ session }) => session.id === usePages.getState().sessionId)) refreshAudits();
});
