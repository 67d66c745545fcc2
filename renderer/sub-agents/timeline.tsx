import './sub-agents.css';
import { ChartGantt } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { TimelineRow } from '../../src/protocol/commands/permissions.ts';
import { IconButton } from '../controls/buttons.tsx';
import { elapsed } from '../controls/figures.ts';
import { PopoverMenu } from '../controls/popover.tsx';
import { useClock } from '../controls/use-clock.ts';
import { useSession } from '../state/session.ts';
import { openSession, useOpenPath, useSessionList } from '../state/session-list.ts';
import type { SessionNode } from '../state/session-tree.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';

type Span = Required<TimelineRow['spans'][number]>;

/** Returns a function from a moment to the working time before it, so that gaps between turns take no room. */
function activeClock(spans: Span[]): (at: number) => number {
  const stretches: { from: number; to: number }[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else stretches.push({ from, to });
  }
  return (at) => stretches.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(at, to) - from), 0);
}

const lengthOf = (spans: Span[], kind: Span['kind']): string =>
  elapsed(spans.reduce((sum, span) => sum + (span.kind === kind ? span.to - span.from : 0), 0));

const statusesIn = ({ session, children }: SessionNode): string => `${session.status}(${children.map(statusesIn)})`;

/** Fires whenever a session of the tree starts, waits or ends. */
const onStatusChange =
  (rootId: string): Trigger =>
  (changed) =>
    useSessionList.subscribe((...lists) => {
      const [now, before] = lists.map(({ nodes }) => nodes.get(rootId)).map((root) => root && statusesIn(root));
      if (now !== before) changed();
    });

function Lanes({ rootId }: { rootId: string }) {
  const shown = useSession((session) => session.id);
  const now = useClock(1000);
  const refreshOn = [onStatusChange(rootId)];
  const { value: rows } = useEngineQuery(
    'session.timeline',
    { sessionId: rootId },
    { refreshOn, alertOnFailure: true },
  );
  const lanes = rows?.map((row) => ({
    ...row,
    spans: row.spans.map((span) => ({ ...span, to: span.to ?? Math.max(now, span.from) })),
  }));
  if (!lanes) return <p className="dim">Loading…</p>;
  const clock = activeClock(lanes.flatMap(({ spans }) => spans));
  const total = clock(Number.POSITIVE_INFINITY);
  const share = (ms: number) => `${(100 * ms) / (total || 1)}%`;
  return (
    <>
      {lanes.map(({ sessionId, title, depth, spans }) => (
        <Popover.Close
          key={sessionId}
          className="list-item timeline-lane"
          aria-current={sessionId === shown}
          title={`Worked for ${lengthOf(spans, 'working')}, waited for you for ${lengthOf(spans, 'waiting')}`}
          onClick={() => openSession(sessionId)}
        >
          <span className="clip" style={{ paddingLeft: depth * 12 }}>
            {title || 'Untitled'}
          </span>
          <span className="timeline-track">
            {spans
              .filter(({ from, to }) => to > from)
              .map(({ kind, from, to }) => (
                <span key={from} className={kind} style={{ left: share(clock(from)), width: share(to - from) }} />
              ))}
          </span>
          <small className="dim figure">{lengthOf(spans, 'working')}</small>
        </Popover.Close>
      ))}
      <small className="row dim timeline-key">
        <span className="dot running" /> Working
        <span className="dot waiting" /> Waiting for you
        <span className="grow" />
        {elapsed(total)} in all, without the time between turns
      </small>
    </>
  );
}

/** Shows when each session of the tree worked. It is offered only once the tree has a sub-agent. */
export function Timeline() {
  const [root] = useOpenPath();
  if (!root?.children.length) return null;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <IconButton icon={ChartGantt} label="Timeline" />
      </Popover.Trigger>
      <PopoverMenu className="timeline" aria-label="Timeline" align="end">
        <h2 className="caption">Who worked when</h2>
        <Lanes rootId={root.session.id} />
      </PopoverMenu>
    </Popover.Root>
  );
}
