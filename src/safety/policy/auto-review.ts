// A model answers, in the user's place, questions that the policy has marked as reviewable.
import { prompt } from '../../platform/prompt-files.ts';
import type { ApprovalRequest } from '../../protocol/events/approvals.ts';
import { describeProblem } from '../../protocol/problem.ts';

const mostMessages = 12;
/** A longer request goes to the user, since a reviewer must not approve what it has seen only part of. */
const longestCase = 40_000;

/**
 * A quick pass lets the plainly harmless through, and a careful one looks at the rest. The reviewer sees only the
 * user's own words and the request, never the agent's text or tool output. `allowed: false` means: ask the user.
 */
export async function review(
  request: ApprovalRequest,
  userWords: string[],
  ask: (system: string, text: string) => Promise<string>,
): Promise<{ allowed: boolean; why: string }> {
  const { kind, why, subject, paths, hosts, diffs, text: details } = request;
  const messages = userWords.length > mostMessages ? [userWords[0], ...userWords.slice(1 - mostMessages)] : userWords;
  // As JSON, nothing in a command can pass for the end of the request or for the user's words.
  const text = JSON.stringify({
    userMessages: messages,
    request: { kind, why, subject, paths, hosts, details, diffs },
  });
  if (text.length > longestCase) return { allowed: false, why: 'This is too long to review.' };
  const system = (pass: string) => `${prompt('review')}\n\n${prompt('review', pass)}`;
  try {
    if (/^\W*allow\W*$/i.test(await ask(system('quick'), text)))
      return { allowed: true, why: 'A quick review found it harmless.' };
    const lastLine = (await ask(system('careful'), text)).trim().split('\n').at(-1) ?? '';
    const [, answer, reason] = /^[\s*`]*(ALLOW|ASK)[*`]*:[\s*`]*(.+)$/.exec(lastLine) ?? [];
    if (!reason) return { allowed: false, why: 'The review gave no clear answer.' };
    return { allowed: answer === 'ALLOW', why: reason.trim() };
  } catch (error) {
    return { allowed: false, why: `The review failed: ${describeProblem(error).message}` };
  }
}
