// The one gate that every action passes: the policy, then the review model, then the user.
import type { ApprovalRequest } from '../protocol/approvals.ts';
import type { FileDiff } from '../protocol/diff.ts';
import type { Rights } from '../safety/actions.ts';
import { deniedWritePaths, judge } from '../safety/policy.ts';
import { review } from '../safety/review.ts';
import { type Prepared, rejection, type ToolContext, ToolError } from '../tools/tool.ts';
import { consult } from './consult.ts';
import type { Turn } from './turn.ts';

/** Resolves to the rights with which the action may run, or throws the ToolError that tells the model why not. */
export async function permit(
  turn: Turn,
  context: Pick<ToolContext, 'ask'>,
  { action, diffs }: Pick<Prepared, 'action' | 'diffs'>,
): Promise<Rights> {
  const { root, home, permissions, sandbox, secrets } = turn.bench;
  const sandboxStatus = action.type === 'shell' || action.type === 'input' ? await sandbox.status() : undefined;
  if (sandboxStatus?.available === false) turn.warnOnce(sandboxStatus.problem);
  const { config, grants } = turn.log.state;
  const stored = permissions.rules(turn.bench.userSettings());
  const rules = { ...stored, allow: [...stored.allow, ...grants], deny: [...stored.deny, ...turn.log.memory.rules] };
  const sandboxed = sandboxStatus?.available ?? true;
  const verdict = await judge(action, { mode: config.mode, root, home, rules, sandboxed });
  if (verdict.verdict === 'deny') throw new ToolError(verdict.message, verdict.why, 'denied');

  const rights = { ...verdict.rights, denied: action.type === 'shell' ? await deniedWritePaths(rules, root) : [] };
  if (verdict.verdict === 'allow') return rights;
  const request = { ...verdict.request, diffs: diffs && redactDiffs(diffs, await secrets.redactor()) };
  if (verdict.reviewable && (await reviewerAllows(turn, request))) return rights;
  const decision = await context.ask(request);
  if (decision.verdict !== 'allow') throw rejection(decision, request.why);
  return rights;
}

async function reviewerAllows(turn: Turn, request: ApprovalRequest): Promise<boolean> {
  const model = turn.bench.settings().reviewModel;
  if (!model) return false;
  const { allowed, why } = await review(
    request,
    turn.log.memory.words.map(({ text }) => text),
    (system, text) => consult(turn, { model, purpose: 'review', system, text }),
  );
  if (allowed) turn.log.append({ type: 'notice', level: 'info', text: `${model} allowed ${request.subject}: ${why}` });
  return allowed;
}

export function redactDiffs(diffs: FileDiff[], redact: (text: string) => string): FileDiff[] {
  return diffs.map((diff) => ({
    ...diff,
    hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(redact) })),
  }));
}
