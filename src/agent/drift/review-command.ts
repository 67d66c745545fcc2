// /review. Sightline briefs the review sub-agent itself, since the model under review would tell only its own side.
import { randomUUID } from 'node:crypto';
import { shorten } from '../../context/entries.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { answerOf } from '../../protocol/events/conversation.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Tool } from '../../tools/tool.ts';
import type { CallPipeline } from '../calls/pipeline.ts';
import { outputLimit } from '../session/limits.ts';
import type { TurnScope } from '../session/scope.ts';
import type { SessionLog } from '../session/session-log.ts';
import { latestCalls, requestOf } from './work-so-far.ts';

const most = { calls: 80, files: 200, answer: 4000 };

/** What follows the command, or undefined for any other message. */
export const reviewFocusIn = (text: string): string | undefined => /^\s*\/review(?!\S)(.*)$/is.exec(text)?.[1]?.trim();

function workOf(log: SessionLog): string | undefined {
  const request = requestOf(log);
  if (request.userWords.length === 0) return undefined;
  const { reader } = log;
  const [changes = []] = reader.branch({ types: ['files.changed'], newestFirst: true });
  return JSON.stringify({
    ...request,
    latestCalls: latestCalls(log, most.calls),
    changedFiles: [...new Set(changes.flatMap(({ files }) => files.map(({ path }) => path)))].slice(0, most.files),
    lastAnswer: shorten(answerOf(reader.last('model.replied')?.parts ?? []), most.answer),
  });
}

/** Has the sub-agent review the work, and resolves to what the session's model gets in place of the command. */
export async function runReview(
  scope: TurnScope,
  { pipeline, tool }: { pipeline: CallPipeline; tool?: Tool },
  { focus, midTurn }: { focus: string; midTurn: boolean },
): Promise<string> {
  const { log } = scope;
  if (!tool) {
    throw new Problem(
      'command.unavailable',
      '/review needs a sub-agent, and the setting "agents.depth" allows none here.',
    );
  }
  const redact = await scope.workdir.secrets.redactor();
  const brief = redact(prompt('watch', 'brief', { focus, work: workOf(log) }));
  log.append({ type: 'notice', level: 'info', text: '/review: a sub-agent is holding the work against your request.' });
  const ran = await pipeline.run({ callId: randomUUID(), tool, args: { kind: 'review', prompt: brief } });
  if (!ran) throw scope.signal.reason;
  scope.signal.throwIfAborted();
  const { status, output } = ran.result;
  if (status !== 'ok') throw new Problem('review.failed', `The review was not finished. ${shorten(output, 600)}`);
  return prompt('watch', 'reviewed', { focus, midTurn, report: shorten(output, outputLimit(scope)) });
}
