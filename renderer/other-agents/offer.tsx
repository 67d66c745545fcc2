import './other-agents.css';
import { ArrowRight, ReceiptText } from 'lucide-react';
import { useId } from 'react';
import { attempt } from '../state/alert.ts';
import { useProject } from '../state/project.ts';
import { showOtherAgents, showOtherAgentsOfFolder } from './auditing.ts';

const invitation = 'See what your other agents did in this project';

export function OtherAgentsOffer() {
  const hasProject = useProject(({ project }) => project !== undefined);
  const hint = useId();
  return (
    <button
      type="button"
      className="row other-agents-offer"
      aria-label={invitation}
      aria-describedby={hint}
      onClick={() => (hasProject ? showOtherAgents() : attempt(showOtherAgentsOfFolder()))}
    >
      <ReceiptText className="dim" />
      <span className="grow">
        <b>{invitation}</b>
        <small id={hint} className="dim">
          {hasProject ? 'Reads' : 'Pick a folder. It reads'} the logs of Claude Code, Codex, pi and Kimi Code, with no
          key.
        </small>
      </span>
      <ArrowRight className="dim" />
    </button>
  );
}
