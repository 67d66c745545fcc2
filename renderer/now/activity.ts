import { counted } from '../../src/protocol/text/figures.ts';
import { isEditTool, toolFacts } from '../../src/protocol/tools.ts';
import type { Live } from '../../src/protocol/views/live.ts';
import type { SessionState } from '../../src/protocol/views/session-state.ts';
import { elapsed } from '../controls/figures.ts';

interface Activity {
  doing: string;
  /** The file or command that the turn is working on. */
  subject?: string;
  /** Says in words what the turn is waiting for. */
  awaited?: string;
  /** Explains a delay that is out of the ordinary, such as a retry. */
  cause?: string;
}

interface Surroundings {
  /** The titles of the sub-agents that have yet to finish. */
  working: string[];
  /** The user has asked the turn to stop, which another process may be slow to do. */
  stopping: boolean;
  /** The command that waits for the user to type. */
  prompt?: string;
}

export function activityOf(
  state: SessionState,
  live: Live,
  { working, stopping, prompt }: Surroundings,
  now: number,
): Activity {
  if (stopping) return { doing: 'Stopping' };
  if (state.approvals.length > 0) return { doing: 'Waiting for you' };
  if (prompt) return { doing: 'Waiting for you to type in', subject: prompt };
  if (live.quietSince) {
    const cause = 'It may be thinking, or have stalled.';
    return {
      doing: `The model has been silent for ${elapsed(now - live.quietSince)}`,
      cause: live.retry ? `${cause} This is retry ${live.retry.attempt}.` : cause,
    };
  }
  if (live.retry) {
    const { at, attempt, why } = live.retry;
    const seconds = Math.ceil((at - now) / 1000);
    return { doing: seconds > 0 ? `Retrying in ${seconds}s` : 'Retrying', cause: `${why} (attempt ${attempt})` };
  }
  if (live.summarisingSince) return { doing: 'Making room', awaited: 'by summarising the conversation' };
  if (live.checking) return { doing: 'Checking for new errors', awaited: 'with a language server' };
  const ownCall = state.openCalls.find(({ tool, callId }) => tool !== 'agent' && state.startedCalls.includes(callId));
  const part = live.parts.findLast(Boolean);
  const ownWork = ownCall ?? part ?? live.waitingSince;
  if (working.length > 0 && !ownWork)
    return { doing: `Waiting for ${counted(working.length, 'sub-agent')}`, awaited: working.join(', ') };
  const open = ownCall ?? state.openCalls[0];
  if (open) return { doing: toolFacts(open.tool).verb ?? `Using ${open.tool}`, subject: open.subject };

  if (!part) return { doing: live.waitingSince ? 'Waiting for the model' : 'Preparing the request' };
  if (part.type === 'reasoning') return { doing: 'Thinking' };
  if (part.type !== 'call') return { doing: 'Replying' };
  if (isEditTool(part.tool)) return { doing: part.subject ? 'Writing' : 'Writing an edit', subject: part.subject };
  return { doing: `Preparing ${part.tool}`, subject: part.subject };
}
