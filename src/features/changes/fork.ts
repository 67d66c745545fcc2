import { randomBytes } from 'node:crypto';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Session } from '../../agent/session/session.ts';
import type { SessionLog } from '../../agent/session/session-log.ts';
import { userEditsToKeep } from '../../context/preserved.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import type { EventBody, SessionEvent } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { emptySessionState, foldSessionState, summaryOf } from '../../protocol/views/session-state.ts';
import type { Project } from '../projects/project.ts';
import { driftSince, pointBefore } from './rewind.ts';

/** Finds the first event from `seq` on at which no call or approval is open, or else the last such event before it. */
async function settledPoint({ reader }: SessionLog, seq: number): Promise<number> {
  let state = emptySessionState;
  let settled = 1;
  const settle = () => {
    if (state.openCalls.length + state.approvals.length === 0) settled = state.seq;
  };
  for await (const event of withoutBlocking(reader.pages({}))) {
    if (event.type !== 'tool.called') settle();
    if (settled >= seq) return settled;
    state = foldSessionState(state, event);
  }
  settle();
  return settled;
}

/** Copies a page at a time. Every event keeps its number, so that those which refer to others stay true. */
async function copy(source: Session, id: string, through: number, drift: EventBody[]): Promise<void> {
  const { log, workdir } = source;
  let state = emptySessionState;
  const store = (events: SessionEvent[]) => {
    state = events.reduce(foldSessionState, state);
    workdir.ledger.append(summaryOf(id, log.project, state), events);
  };
  const files = log.reader.pages({ types: ['files.changed', 'files.reverted', 'changes.committed'], through });
  await workdir.checkpoints.store.claim(
    id,
    (await Array.fromAsync(withoutBlocking(files))).flatMap((event) => event.files),
  );
  for (const page of log.reader.pages({ through })) {
    // A fork that a crash cuts short is a shorter fork.
    store(page.map((event) => ({ ...event, sessionId: id })));
    await yieldToOthers();
  }
  if (state.seq < through)
    throw new Problem('fork.deleted', 'The session was deleted meanwhile, so its fork is cut short.');
  // A grant that the user has since taken back does not return.
  const granted = state.grants.filter((rule) => log.state.grants.includes(rule));
  const closing: EventBody[] = [
    ...state.queue.map(({ inputId }) => ({ type: 'input.removed' as const, inputId, returned: false })),
    ...(state.turn ? [{ type: 'turn.ended' as const, outcome: 'completed' as const }] : []),
    ...drift,
    ...userEditsToKeep(await log.folds.preserved.load(), log.reader, through),
    ...(granted.length < state.grants.length ? [{ type: 'grants.changed' as const, rules: granted }] : []),
    { type: 'session.forked', from: log.id, through },
  ];
  store(closing.map((body, index) => ({ ...body, sessionId: id, seq: through + 1 + index, at: Date.now() })));
  workdir.ledger.cacheState(id, state);
}

/** Copies a session up to `seq`. The project's files are left as they are. */
export async function fork(project: Project, source: Session, seq?: number) {
  if (source.parent)
    throw new Problem('fork.sub-agent', 'A sub-agent cannot be forked. Fork the session that started it.');
  // The hold keeps the source from being deleted. If another process has the hold, the fork goes ahead without it.
  const release = source.log.tryHold();
  return forkAt(project, source, seq).finally(release);
}

async function forkAt(project: Project, source: Session, seq?: number) {
  const { ledger, checkpoints } = source.workdir;
  await checkpoints.settle();
  const at = source.log.reader.at(seq ?? source.log.state.seq);
  if (!at) throw new Problem('fork.unknown', 'The session has no such point.');
  const point = seq !== undefined && at.type === 'user.message' ? await pointBefore(source, seq) : undefined;
  const through = point?.to ?? (await settledPoint(source.log, at.seq));

  const id = randomBytes(8).toString('hex');
  const drift = await driftSince(source, through);
  // Without the claim, a half-copied turn would look like one whose process has died.
  const release = ledger.claim(id);
  await copy(source, id, through, drift).finally(release);
  const { log } = project.session(id);
  log.append(
    { type: 'session.configured', config: source.log.state.config },
    { type: 'session.titled', title: `${source.log.state.title} (fork)`.trim() },
  );
  return { session: log.summary(), draft: point?.draft };
}
