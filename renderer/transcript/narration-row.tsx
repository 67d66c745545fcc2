import { Fragment } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { Warning } from '../../src/protocol/audit.ts';
import type { Narration } from '../../src/protocol/events/events.ts';
import type { CallStatus } from '../../src/protocol/views/call-status.ts';
import type { Approval, CallEntry, NarrationGroup } from '../../src/protocol/views/transcript-rows.ts';
import { verdictOf } from '../audit/check-result.tsx';
import { useAudits } from '../audit/turn-audits.ts';
import { isOpen, Warnings } from '../audit/warning-view.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { useDetail } from '../state/view.ts';
import { CallBrief } from './call-brief.tsx';
import { CallView, useCallStatus } from './call-view.tsx';

const DerivedTag = () => (
  <span
    className="tag"
    title="The model gave no reason for this, so Sightline wrote the sentence from the call itself."
  >
    described by Sightline
  </span>
);

/** Sightline's own sentences quote paths and patterns, so only the model's are read as Markdown. */
export function Sentence({ narration }: { narration: Narration }) {
  if (narration.source !== 'derived')
    return (
      <div className="sentence">
        <Markdown text={narration.text} />
      </div>
    );
  return (
    <p className="sentence dim">
      <ExactText text={narration.text} /> <DerivedTag />
    </p>
  );
}

const isWaiting = (call: CallEntry) => call.approvals.some(({ decision }) => !decision);

const isNotable = ({ request, decision }: Approval) => decision?.verdict !== 'allow' || request.kind === 'question';

const toneOrder = ['waiting', 'failed', 'warned', 'stopped', 'passed'] as const;

/** Returns a function that gives a call's tone. A check's result outranks the exit code of its command line. */
function useTones(calls: CallEntry[], statusOf: (call: CallEntry) => CallStatus) {
  const verdicts = useAudits(
    useShallow(({ checks }) => calls.map(({ called }) => verdictOf(checks.get(called.callId)))),
  );
  return (call: CallEntry) => (isWaiting(call) ? 'waiting' : (verdicts[calls.indexOf(call)] ?? statusOf(call).tone));
}

/** At the Narration level, a call that went well is reduced to a few words beside its sentence. */
export function NarrationRow({
  group: { calls, narration },
  warnings,
}: {
  group: NarrationGroup;
  warnings: Warning[];
}) {
  const sentencesOnly = useDetail() === 'narration';
  const statusOf = useCallStatus(calls);
  const toneOf = useTones(calls, statusOf);
  const inFull = calls.filter(
    (call) =>
      !sentencesOnly ||
      call.agent ||
      call.checkpointFailure ||
      toneOf(call) === 'failed' ||
      statusOf(call).tone !== 'fine' ||
      call.approvals.some(isNotable),
  );
  const inBrief = calls.filter((call) => !inFull.includes(call));
  const byCall = Map.groupBy(warnings, ({ callId }) => inFull.find(({ called }) => called.callId === callId));
  const tones = [...calls.map(toneOf), warnings.some(isOpen) && 'warned'];
  const mark = toneOrder.find((tone) => tones.includes(tone)) ?? (narration.source === 'derived' ? 'derived' : '');
  return (
    <div className={`narration ${mark}`}>
      <div className="narration-head">
        <Sentence narration={narration} />
        {inBrief.length > 0 && (
          <small className="call-outcomes">
            {inBrief.map((call, index) => (
              <Fragment key={call.called.callId}>
                {index > 0 && ' · '}
                <CallBrief call={call} outcome={statusOf(call).outcome} />
              </Fragment>
            ))}
          </small>
        )}
      </div>
      {inFull.map((call) => (
        <CallView key={call.called.callId} call={call} warnings={byCall.get(call)} />
      ))}
      <Warnings warnings={byCall.get(undefined) ?? []} />
    </div>
  );
}
