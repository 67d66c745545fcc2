import { ChevronRight } from 'lucide-react';
import type { EventOf } from '../../src/protocol/events/events.ts';
import { Output } from '../code/output.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { useDetail } from '../state/view.ts';
import { useDisclosure } from '../transcript/use-disclosure.ts';
import { CheckResults, useChecks, verdictOf } from './check-result.tsx';

/** A check that the user ran from a receipt. */
export function CheckRow({
  ran: { sessionId, seq, command, directory, output, exitCode },
}: {
  ran: EventOf<'check.ran'>;
}) {
  const checks = useChecks(seq);
  const [open, toggle] = useDisclosure(`check:${sessionId}:${seq}`, useDetail() === 'everything');
  const ending = exitCode === undefined ? 'stopped' : `exit ${exitCode}`;
  return (
    <div className={`narration ${verdictOf(checks) ?? (exitCode ? 'failed' : '')}`}>
      <p className="sentence">
        You ran a check again{directory && ' in '}
        {directory && <ExactCode text={directory} />}.
      </p>
      <button type="button" className="facts" aria-expanded={open} data-discloses onClick={toggle}>
        <span className="facts-tool">Shell</span>
        <ExactCode className={open ? 'grow' : 'grow clip'} text={command} />
        <small className="facts-outcome">
          {checks && verdictOf(checks) ? <CheckResults checks={checks} /> : ending}
        </small>
        <ChevronRight className="facts-chevron" />
      </button>
      {open && (
        <div className="card">
          <Output text={output || 'It printed nothing.'} />
        </div>
      )}
    </div>
  );
}
