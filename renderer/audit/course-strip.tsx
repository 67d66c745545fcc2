import './audit.css';
import './course-strip.css';
import { Ban, Check, TriangleAlert, X } from 'lucide-react';
import { Toolbar } from 'radix-ui';
import { memo, type SyntheticEvent, useLayoutEffect, useState } from 'react';
import type { TurnAudit } from '../../src/protocol/audit.ts';
import { fitCourse, type Stop, stopWidths, trendOf } from '../../src/protocol/views/course.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { goTo } from '../state/session.ts';
import { useInView } from '../transcript/use-in-view.ts';
import { refreshAudits, useAudits } from './turn-audits.ts';

/** Each kind has a shape of its own, so that none is told by its colour alone. */
const shapes = {
  look: <i />,
  change: <i />,
  passed: <Check />,
  failed: <X />,
  refused: <Ban />,
  warning: <TriangleAlert />,
  'quiet-warning': <TriangleAlert />,
};

/** The room that the number of calls left out takes, in pixels. */
const countWidth = 48;

function useWidth(element: HTMLElement | null): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    if (!element) return;
    const resizing = new ResizeObserver(() => setWidth(element.clientWidth));
    resizing.observe(element);
    return () => resizing.disconnect();
  }, [element]);
  return width;
}

type Named = { name: string; left: number } | undefined;

const StopButton = memo(({ id, kind, name, seq, onName }: Stop & { onName(named: Named): void }) => {
  const show = ({ currentTarget }: SyntheticEvent<HTMLElement>) => onName({ name, left: currentTarget.offsetLeft });
  const hide = () => onName(undefined);
  return (
    <Toolbar.Button
      className={`course-stop is-${kind}`}
      style={{ width: stopWidths[kind] }}
      aria-label={name}
      onPointerEnter={show}
      onFocus={show}
      onPointerLeave={hide}
      onBlur={hide}
      onClick={() => goTo({ seq, anchor: id })}
    >
      {shapes[kind]}
    </Toolbar.Button>
  );
});

function Course({ turn }: { turn: TurnAudit }) {
  const [track, setTrack] = useState<HTMLElement | null>(null);
  const [named, setNamed] = useState<Named>();
  const width = useWidth(track);
  const whole = fitCourse(turn, width);
  const { stops, leftOut } = whole.leftOut > 0 ? fitCourse(turn, width - countWidth) : whole;
  const trend = trendOf(turn);
  return (
    <>
      <Toolbar.Root ref={setTrack} className="course-track" aria-label="Calls and warnings" loop={false}>
        {leftOut > 0 && width > 0 && (
          <Toolbar.Button
            className="course-earlier figure"
            style={{ width: countWidth }}
            title={`${leftOut} earlier calls. Go to the start of the turn.`}
            onClick={() => goTo({ seq: turn.from, anchor: 'start' })}
          >
            +{leftOut}
          </Toolbar.Button>
        )}
        {stops.map((stop) => (
          <StopButton key={stop.id} {...stop} onName={setNamed} />
        ))}
      </Toolbar.Root>
      <small className="clip dim course-trend" title={trend}>
        {trend}
      </small>
      {named && (
        <div className="course-name" aria-hidden>
          <span style={{ flexBasis: named.left }} />
          <small>{named.name}</small>
        </div>
      )}
    </>
  );
}

/** A turn that only answered has no course, so the strip keeps to an earlier one while that is still in view. */
function useTurnInView(): TurnAudit | undefined {
  const { first, read } = useInView();
  const hasCourse = ({ course, warnings, outcome }: TurnAudit) =>
    outcome === 'running' || course.length + warnings.length > 0;
  return useAudits(({ turns }) =>
    turns?.findLast((turn) => turn.from <= read && turn.through >= first && hasCourse(turn)),
  );
}

/** The course of the turn in view. It is as high when it is empty, so that the transcript never moves. */
export function CourseStrip() {
  const turn = useTurnInView();
  const problem = useAudits((audits) => audits.problem);
  const loaded = useAudits(({ turns }) => turns !== undefined);
  return (
    <section className="course" aria-label="Course of the turn">
      <div className="column row">
        {problem ? (
          <>
            <small className="clip bad" role="alert" title={problem}>
              Checks and warnings could not be read. {problem}
            </small>
            <LinkButton onClick={refreshAudits}>Read again</LinkButton>
          </>
        ) : turn ? (
          <Course key={turn.from} turn={turn} />
        ) : (
          <small key={String(loaded)} className="dim delayed">
            {loaded ? 'No calls in this turn' : 'Reading checks and warnings…'}
          </small>
        )}
      </div>
    </section>
  );
}
