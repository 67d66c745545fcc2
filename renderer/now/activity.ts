import type { Live } from '../../src/protocol/live.ts';
import type { SessionState } from '../../src/protocol/session-state.ts';

interface Activity {
  doing: string;
  /** The file or command. */
  subject?: string;
  /** Why, when it is not the ordinary course of things. */
  cause?: string;
}

const verbs = new Map(
  Object.entries({
    read: 'Reading',
    grep: 'Searching for',
    glob: 'Finding',
    edit: 'Editing',
    write: 'Writing',
    apply_patch: 'Patching',
    shell: 'Running',
    shell_input: 'Attending to',
    web_fetch: 'Fetching',
  }),
);
const writingTools = new Set(['edit', 'write', 'apply_patch']);

/** What a running turn is doing at the time `now`. */
export function activityOf(state: SessionState, live: Live, now: number): Activity {
  if (state.approvals.length > 0) return { doing: 'Waiting for you' };
  if (live.retry) {
    const { at, attempt, why } = live.retry;
    const seconds = Math.ceil((at - now) / 1000);
    return { doing: seconds > 0 ? `Retrying in ${seconds}s` : 'Retrying', cause: `${why} (attempt ${attempt})` };
  }
  if (live.summarisingSince) return { doing: 'Summarising to make room' };
  const [open] = state.openCalls;
  if (open) return { doing: verbs.get(open.tool) ?? `Using ${open.tool}`, subject: open.subject };

  const part = live.parts.findLast(Boolean);
  if (!part) return { doing: live.waitingSince ? 'Waiting for the model' : 'Preparing the request' };
  if (part.type === 'reasoning') return { doing: 'Thinking' };
  if (part.type !== 'call') return { doing: 'Replying' };
  if (writingTools.has(part.tool))
    return { doing: part.subject ? 'Writing' : 'Writing an edit', subject: part.subject };
  return { doing: `Preparing ${part.tool}`, subject: part.subject };
}
