import { consult } from '../../../agent/session/consult.ts';
import type { Session } from '../../../agent/session/session.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import type { FileDiff } from '../../../protocol/events/diff.ts';
import { describeProblem, Problem } from '../../../protocol/problem.ts';
import { listed } from '../../../protocol/text/figures.ts';

const draftMs = 30_000;
const longestDiff = 24_000;

/** Without a session there is no model to ask, so the message names the files. */
export async function draftMessage(
  files: FileDiff[],
  session?: Session,
): Promise<{ message: string; problem?: string }> {
  const plain = `Update ${listed(files.map((file) => file.path))}`;
  if (!session) return { message: plain };
  const { log, workdir } = session;
  const redact = await workdir.secrets.redactor();
  const diffs = files.map(({ path, change, hunks }) => {
    const text = redact([`${change} ${path}`, ...hunks.flatMap(({ lines }) => ['@@', ...lines])].join('\n'));
    return text.slice(0, Math.max(200, longestDiff / files.length));
  });
  try {
    const model = log.state.config.model?.name;
    if (!model) throw new Problem('model.none', 'No model is chosen.');
    const requests = redact(log.preserved.words.map(({ text }) => text).join('\n')).slice(-2000);
    const text = prompt('changes', 'commit', { requests, diff: diffs.join('\n\n').slice(0, longestDiff) });
    const question = { model, purpose: 'title' as const, system: prompt('changes', 'commit-system'), text };
    const answer = await consult({ log, workdir, signal: AbortSignal.timeout(draftMs) }, question);
    const message = answer.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
    if (!message) throw new Problem('model.silent', 'The model wrote nothing.');
    return { message };
  } catch (error) {
    return { message: plain, problem: describeProblem(error).message };
  }
}
