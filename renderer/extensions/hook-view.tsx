import './extensions.css';
import { ChevronRight } from 'lucide-react';
import type { HookRun } from '../../src/protocol/views/transcript-rows.ts';
import { Output } from '../code/output.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { duration } from '../controls/figures.ts';
import { useSession } from '../state/session.ts';
import { useDetail } from '../state/view.ts';
import { useDisclosure } from '../transcript/use-disclosure.ts';

const tones = { ok: '', blocked: 'asking', failed: 'bad' };

/** A hook's output is open by default when the hook blocked something or failed. */
export function HookView({ run: { started, result } }: { run: HookRun }) {
  const detail = useDetail();
  const inThisTurn = useSession(({ state }) => state.turn !== undefined && state.turn.startedAt <= started.at);
  const byDefault = detail === 'everything' || (result !== undefined && result.status !== 'ok');
  const [open, toggle] = useDisclosure(`${detail}:${started.runId}`, byDefault);
  return (
    <>
      <div className="row">
        <button type="button" className="facts" aria-expanded={open} data-discloses onClick={toggle}>
          <span className="facts-tool">{started.event} hook</span>
          <ExactCode className={open ? 'grow' : 'grow clip'} text={started.command} />
          <small className={`facts-outcome clip ${tones[result?.status ?? 'ok']}`}>
            {result?.outcome ?? (inThisTurn ? 'running' : 'no result')}
          </small>
          {result && <small className="figure">{duration(result.durationMs)}</small>}
          <ChevronRight className="facts-chevron" />
        </button>
      </div>
      {open && result?.output && (
        <div className="card hook-output">
          <Output text={result.output} />
        </div>
      )}
    </>
  );
}
