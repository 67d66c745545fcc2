// What a second model is shown of a session, to hold its work against the request.
import { shorten } from '../../context/entries.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import type { SessionLog } from '../session/session-log.ts';

const most = { messages: 10, message: 4000, sentence: 300, subject: 200 };

/** The first request, the latest of the user's words, and the plan that they approved. */
export function requestOf({ preserved }: SessionLog) {
  const own = preserved.words.filter(({ byAgent }) => !byAgent);
  const lastRequest = own.findLast(({ kind }) => kind === 'request');
  const shown = own.filter((words, at) => at === 0 || words === lastRequest || at >= own.length - most.messages);
  return {
    userWords: shown.map(({ kind, text, expansion, about }) => ({
      kind,
      text: shorten(expansion ?? text, most.message),
      about: about && oneLine(about, most.subject),
    })),
    plan: preserved.plan && shorten(preserved.plan, most.message),
  };
}

/** A call without its output, which is long, and in which anyone may have written. */
export const narrated = ({ narration, tool, subject }: EventOf<'tool.called'>) => ({
  said: oneLine(narration.text, most.sentence),
  tool,
  subject: oneLine(subject, most.subject),
});
