import { randomBytes } from 'node:crypto';
import type { Session } from '../../agent/session.ts';
import type { EventBody, SessionEvent } from '../../protocol/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { emptySessionState, foldSessionState, summaryOf } from '../../protocol/session-state.ts';
import type { Project } from '../project.ts';
import { driftSince, pointBefore } from './rewind.ts';

/** The first point from `seq` on at which no call awaits its result, or else the last before it. */
function settledPoint(events: SessionEvent[], seq: number): number {
  let state = emptySessionState;
  let settled = 1;
  for (const [index, event] of events.entries()) {
    state = foldSessionState(state, event);
    if (state.openCalls.length + state.approvals.length > 0 || events[index + 1]?.type === 'tool.called') continue;
    settled = event.seq;
    if (settled >= seq) break;
  }
  return settled;
}

/** Every event keeps its number, so that those which refer to others stay true. The files are left as they are. */
export async function fork(project: Project, source: Session, seq?: number) {
  if (source.parent)
    throw new Problem('fork.sub-agent', 'A sub-agent cannot be forked. Fork the session that started it.');
  const { ledger, checkpoints } = source.bench;
  await checkpoints.settle();
  const events = ledger.events(source.log.id);
  const at = seq === undefined ? events.at(-1) : events.find((event) => event.seq === seq);
  if (!at) throw new Problem('fork.unknown', 'The session has no such point.');
  const point = seq !== undefined && at.type === 'user.message' ? pointBefore(events, seq) : undefined;
  const through = point?.to ?? settledPoint(events, at.seq);
  const copied = events.filter((event) => event.seq <= through);
  const { queue, turn } = copied.reduce(foldSessionState, emptySessionState);
  const closing: EventBody[] = [
    ...queue.map(({ inputId }) => ({ type: 'input.removed' as const, inputId, returned: false })),
    ...(turn ? [{ type: 'turn.ended' as const, outcome: 'completed' as const }] : []),
    ...(await driftSince(source, events, through)),
    { type: 'session.forked', from: source.log.id, through },
  ];

  const id = randomBytes(8).toString('hex');
  const now = Date.now();
  await checkpoints.store.claim(
    id,
    copied.flatMap((event) => ('files' in event && event.type !== 'agent.finished' ? event.files : [])),
  );
  const added = closing.map((body, index) => ({ ...body, seq: through + 1 + index, at: now }));
  const all = [...copied, ...added].map((event) => ({ ...event, sessionId: id }));
  ledger.append(summaryOf(id, project.root, all.reduce(foldSessionState, emptySessionState)), all);
  const { log } = project.session(id);
  log.append(
    { type: 'session.configured', config: source.log.state.config },
    { type: 'session.titled', title: `${source.log.state.title} (fork)`.trim() },
  );
  return { session: log.summary(), draft: point?.draft };
}
