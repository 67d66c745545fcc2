import type { Narration } from '../../src/protocol/events/events.ts';
import { toolFacts } from '../../src/protocol/tools.ts';
import type { CallStatus } from '../../src/protocol/views/call-status.ts';
import type { Approval, CallEntry, NarrationGroup } from '../../src/protocol/views/transcript-rows.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { useDetail } from '../state/view.ts';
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

function markOf({ calls, narration }: NarrationGroup, statusOf: (call: CallEntry) => CallStatus): string {
  if (calls.some(isWaiting)) return 'waiting';
  const tones = calls.map((call) => statusOf(call).tone);
  const tone = (['waiting', 'failed', 'stopped'] as const).find((one) => tones.includes(one));
  if (tone) return tone;
  return narration.source === 'derived' ? 'derived' : '';
}

/** At the Narration level, a call that went well is reduced to a word or two beside its sentence. */
export function NarrationRow({ group }: { group: NarrationGroup }) {
  const sentencesOnly = useDetail() === 'narration';
  const statusOf = useCallStatus(group.calls);
  const inFull = group.calls.filter(
    (call) =>
      !sentencesOnly ||
      call.agent ||
      call.checkpointFailure ||
      statusOf(call).tone !== 'fine' ||
      call.approvals.some(isNotable),
  );
  const outcomes = group.calls
    .filter((call) => !inFull.includes(call))
    .map((call) => `${toolFacts(call.called.tool).label} ${call.result ? statusOf(call).outcome : '…'}`)
    .join(' · ');
  return (
    <div className={`narration ${markOf(group, statusOf)}`}>
      <div className="narration-head">
        <Sentence narration={group.narration} />
        {outcomes && <small className="call-outcomes clip">{outcomes}</small>}
      </div>
      {inFull.map((call) => (
        <CallView key={call.called.callId} call={call} />
      ))}
    </div>
  );
}
