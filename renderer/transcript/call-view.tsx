import { ChevronRight } from 'lucide-react';
import { useShallow } from 'zustand/react/shallow';
import type { Check, Warning } from '../../src/protocol/audit.ts';
import { toolFacts } from '../../src/protocol/tools.ts';
import { type CallStatus, callStatusOf } from '../../src/protocol/views/call-status.ts';
import type { CallEntry } from '../../src/protocol/views/transcript-rows.ts';
import { terminalOf } from '../../src/protocol/views/transcript-rows.ts';
import { ApprovalView } from '../approval/approval-view.tsx';
import { CheckResults, useChecks, verdictOf } from '../audit/check-result.tsx';
import { ErrorMark } from '../audit/receipt-errors.tsx';
import { Warnings } from '../audit/warning-view.tsx';
import { CallChanges } from '../changes/call-changes.tsx';
import { DiffCounts } from '../code/diff-view.tsx';
import { CopyButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { duration } from '../controls/figures.ts';
import { HookView } from '../extensions/hook-view.tsx';
import { useRunsElsewhere } from '../state/session.ts';
import { useTerminals } from '../state/terminals.ts';
import { useDetail } from '../state/view.ts';
import { AgentCard } from '../sub-agents/agent-card.tsx';
import { TerminalLink } from '../terminal/terminal-link.tsx';
import { LinkedText } from '../viewer/file-links.tsx';
import { namesFiles } from './call-brief.tsx';
import { CallDetails } from './call-details.tsx';
import { Screenshot } from './screenshot.tsx';
import { Sources } from './sources.tsx';
import { useDisclosure } from './use-disclosure.ts';

/** Returns a function that gives these calls' current status. Only their own live commands cause a redraw. */
export function useCallStatus(calls: CallEntry[]): (call: CallEntry) => CallStatus {
  const ids = calls.filter(({ result }) => !result || result.running).map(terminalOf);
  const terminals = useTerminals(useShallow((all) => all.terminals.filter(({ id }) => ids.includes(id))));
  const elsewhere = useRunsElsewhere();
  return (call) => callStatusOf(call, terminals, elsewhere);
}

const copyLabel = (tool: string): string =>
  tool === 'shell' ? 'Copy the command' : namesFiles(tool) ? 'Copy the path' : 'Copy this line';

/** A diff of up to this many lines is open at the Actions level. */
const shortDiff = 14;

function hasShortDiff({ result }: CallEntry): boolean {
  const lines = result?.diffs?.flatMap((diff) => diff.hunks.flatMap((hunk) => hunk.lines)).length ?? 0;
  return result?.status === 'ok' && lines > 0 && lines <= shortDiff;
}

const colours = { fine: '', failed: 'bad', stopped: 'asking', waiting: 'asking' };

/** How the command ended, if its checks do not account for that. The stored outcome may itself be their results. */
function endingBeside(checks: Check[], { result }: CallEntry, { outcome, tone }: CallStatus): string | undefined {
  if (tone === 'fine' || (tone === 'failed' && verdictOf(checks) === 'failed')) return undefined;
  return result?.exitCode ? `exit ${result.exitCode}` : outcome;
}

function Outcome({ call }: { call: CallEntry }) {
  const { result, startedAt } = call;
  const { outcome, tone } = useCallStatus([call])(call);
  const checks = useChecks(call.called.callId);
  const remark = checks ? endingBeside(checks, call, { outcome, tone }) : outcome;
  if (!result) return <small className={`figure ${colours[tone]}`}>{outcome}</small>;
  return (
    <>
      {checks && (
        <small className="facts-outcome">
          <CheckResults checks={checks} />
        </small>
      )}
      <ErrorMark callId={call.called.callId} />
      {result.status === 'ok' && result.diffs?.length ? (
        <DiffCounts diffs={result.diffs} />
      ) : (
        remark && <small className={`facts-outcome clip ${colours[tone]}`}>{remark}</small>
      )}
      {startedAt && !result.running && result.durationMs >= 1 && (
        <small className="figure">{duration(result.durationMs)}</small>
      )}
    </>
  );
}

/** Shows a call as one line that expands to its result. A pending approval or a sub-agent's card replaces the line. */
export function CallView({ call, warnings = [] }: { call: CallEntry; warnings?: Warning[] }) {
  const { called, approvals, terminalId, startedAt, agent } = call;
  const detail = useDetail();
  const byDefault = detail === 'everything' || (detail === 'actions' && hasShortDiff(call));
  const [open, toggle] = useDisclosure(`${detail}:${called.callId}`, byDefault);
  const asking = approvals.some(
    ({ decision, request }) => !decision && (!startedAt || request.kind === 'question' || request.kind === 'plan'),
  );
  const showsFacts = !asking && (!agent || detail === 'everything');
  return (
    <>
      {showsFacts && (
        <div className="row call-facts copyable" data-anchor={called.callId}>
          <button type="button" className="facts" aria-expanded={open} data-discloses onClick={toggle}>
            <span className="facts-tool">{toolFacts(called.tool).label}</span>
            <code className={open ? 'grow' : 'grow clip'}>
              {namesFiles(called.tool) ? (
                <LinkedText exact whole inButton text={called.subject} />
              ) : (
                <ExactText text={called.subject} />
              )}
            </code>
            <Outcome call={call} />
            <ChevronRight className="facts-chevron" />
          </button>
          {terminalId && <TerminalLink call={call} />}
          {called.subject && (
            <CopyButton small text={called.subject} label={copyLabel(called.tool)} tabIndex={open ? 0 : -1} />
          )}
        </div>
      )}
      {showsFacts && <Sources sources={call.result?.sources} />}
      {showsFacts &&
        called.tool === 'browser' &&
        call.result?.images?.map((image) => (
          <Screenshot key={image.blob} id={called.callId} image={image} caption={call.result?.outcome ?? ''} />
        ))}
      {showsFacts && open && (
        <CallDetails call={call} ofFiles={namesFiles(called.tool)} full={detail === 'everything'} />
      )}
      {call.hooks?.map((run) => (
        <HookView key={run.started.runId} run={run} />
      ))}
      {agent ? <AgentCard agent={agent} report={call.report} warnings={warnings} /> : <Warnings warnings={warnings} />}
      {(call.changes || call.checkpointFailure) && <CallChanges call={call} />}
      {approvals.map((approval) => (
        <ApprovalView key={approval.approvalId} approval={approval} standalone={called.tool === 'browser'} />
      ))}
    </>
  );
}
