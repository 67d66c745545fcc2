// What a second model is shown of a session, to hold its work against the request.
import { shorten } from '../../context/entries.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import type { SessionLog } from '../session/session-log.ts';

const most = { messages: 10, message: 4000, sentence: 300, subject: 200 };

/** The first request, the latest of the user's words, the plan that they approved, and their memories. */
export function requestOf({ preserved, conversation }: SessionLog) {
  const own = preserved.words.filter(({ byAgent }) => !byAgent);
  const lastRequest = own.findLast(({ kind }) => kind === 'request');
  const shown = own.filter((words, at) => at === 0 || words === lastRequest || at >= own.length - most.messages);
  const memories = conversation.entries.findLast((entry) => entry.role === 'user' && entry.topic === 'memory');
  return {
    userWords: shown.map(({ kind, text, expansion, about }) => ({
      kind,
      text: shorten(expansion ?? text, most.message),
      about: about && oneLine(about, most.subject),
    })),
    plan: preserved.plan && shorten(preserved.plan, most.message),
    memories: memories?.role === 'user' ? memories.text : undefined,
  };
}

/** The latest calls, oldest first. Their output is left out, since it is long and anyone may have written in it. */
export function latestCalls({ reader }: SessionLog, count: number, after?: number) {
  const calls = [];
  const failures = new Map<string, string>();
  for (const page of reader.branch({ types: ['tool.called', 'tool.finished'], after, newestFirst: true })) {
    for (const event of page) {
      if (event.type === 'tool.called') calls.push(event);
      else if (event.status !== 'ok') failures.set(event.callId, oneLine(event.outcome, most.subject));
    }
    if (calls.length >= count) break;
  }
  return calls
    .slice(0, count)
    .reverse()
    .map(({ callId, narration, tool, subject }) => ({
      said: oneLine(narration.text, most.sentence),
      tool,
      subject: oneLine(subject, most.subject),
      notDone: failures.get(callId),
    }));
}
