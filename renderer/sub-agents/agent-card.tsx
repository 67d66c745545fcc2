import './sub-agents.css';
import { ArrowRight } from 'lucide-react';
import type { Warning } from '../../src/protocol/audit.ts';
import type { EventOf } from '../../src/protocol/events/events.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { CheckResults, useChecks } from '../audit/check-result.tsx';
import { isOpen, Warnings } from '../audit/warning-view.tsx';
import { CopyButton, LinkButton } from '../controls/buttons.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { costOrTokens } from '../controls/figures.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { openSession, useSessionList } from '../state/session-list.ts';
import type { SessionNode } from '../state/session-tree.ts';
import { useDisclosure } from '../transcript/use-disclosure.ts';

function progressOf({ status, session }: SessionNode): { mark: string; words: string } {
  if (status === 'waiting') return { mark: status, words: 'Needs you' };
  if (status === 'running') return { mark: status, words: session.sentence || 'Working' };
  return status === 'failed' ? { mark: status, words: 'Failed' } : { mark: '', words: 'Ended' };
}

type Report = EventOf<'agent.finished'>;

const endings = {
  completed: { mark: '', words: 'Finished' },
  interrupted: { mark: '', words: 'Stopped' },
  failed: { mark: 'failed', words: 'Failed' },
};

/** An answer of more lines or characters than this is shown by its beginning until it is opened. */
const shortAnswer = { lines: 6, characters: 500 };

function Outcome({ report: { callId, answer, followUps = [], files, problem } }: { report: Report }) {
  const long = answer.length > shortAnswer.characters || answer.split('\n').length > shortAnswer.lines;
  const [open, toggle] = useDisclosure(`answer:${callId}`, !long);
  const checks = useChecks(callId);
  if (!answer && !problem && !checks && followUps.length + files.length === 0) return null;
  return (
    <div className="stack agent-outcome copyable">
      {problem && <p className="bad">{problem}</p>}
      {answer && (
        <div className={open ? undefined : 'agent-folded'}>
          <Markdown text={answer} />
        </div>
      )}
      {answer && <CopyButton text={answer} label="Copy its answer" />}
      {long && (
        <LinkButton aria-expanded={open} data-discloses onClick={toggle}>
          {open ? 'Show less' : 'Show the whole answer'}
        </LinkButton>
      )}
      {[...followUps.entries()].map(([position, followUp]) => (
        <div key={position} className="agent-follow-up">
          <p className="dim clip" title={followUp.message}>
            You wrote: {followUp.message}
          </p>
          <Markdown text={followUp.answer} />
        </div>
      ))}
      {checks && (
        <p className="dim">
          <CheckResults named checks={checks} />
        </p>
      )}
      {files.length > 0 && (
        <p className="dim">
          Changed <ExactCode text={files.join(', ')} />
        </p>
      )}
    </div>
  );
}

interface AgentCardProps {
  agent: EventOf<'agent.started'>;
  report?: Report;
  warnings: Warning[];
}

/** Shows a sub-agent in its parent's transcript. The figures include its own sub-agents. */
export function AgentCard({ agent, report, warnings }: AgentCardProps) {
  const node = useSessionList(({ nodes }) => nodes.get(agent.childId));
  const title = node?.session.title || 'Sub-agent';
  // A sub-agent can be started again, which makes an earlier report out of date.
  const ended = report && report.seq > agent.seq;
  const { mark, words } = ended ? endings[report.outcome] : node ? progressOf(node) : { mark: '', words: '' };
  return (
    <article className="card agent-card" aria-label={`Sub-agent: ${title}`}>
      <div className="row agent-head">
        <span className={`dot ${mark || (warnings.some(isOpen) ? 'waiting' : '')}`} />
        <b className="clip" title={title}>
          {title}
        </b>
        {node?.session.kind && node.session.kind !== 'general' && <span className="tag">{node.session.kind}</span>}
        {agent.background && <span className="tag">background</span>}
        <span className={`clip agent-words ${mark === 'waiting' ? 'asking' : 'dim'}`} title={words}>
          <ExactText text={words} />
        </span>
        {node && node.steps > 0 && (
          <small className="dim figure">
            {counted(node.steps, 'step')} · {costOrTokens(node.usage)}
          </small>
        )}
        <LinkButton className="row" onClick={() => openSession(agent.childId)}>
          Step in <ArrowRight />
        </LinkButton>
      </div>
      <Warnings warnings={warnings} />
      {report && <Outcome report={report} />}
    </article>
  );
}
