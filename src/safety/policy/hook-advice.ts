// What a hook may change about the policy's verdict. It never undoes a refusal.
import type { Call } from './call.ts';
import { allow, ask, type Verdict } from './verdicts.ts';

export interface HookAdvice {
  verdict: 'allow' | 'ask';
  why: string;
  /** The tool's name, for a call that touches nothing. */
  tool: string;
}

export function advised(call: Call, verdict: Verdict, advice: HookAdvice): Verdict {
  if (verdict.verdict === 'deny') return verdict;
  if (advice.verdict === 'allow') return verdict.verdict === 'ask' && mayWaive(call, verdict) ? allow(call) : verdict;
  const asked = verdict.verdict === 'ask' ? verdict : ask(call, { why: '' });
  if (asked.verdict !== 'ask') return asked;
  const subject = call.action.type === 'none' && ({ kind: 'tool', subject: advice.tool } as const);
  const why = `${advice.why} ${asked.request.why}`.trim();
  // No rule is offered, since none would keep the hook from asking again.
  return { ...asked, reviewable: false, request: { ...asked.request, ...subject, why, rules: undefined } };
}

/** A hook may approve what an allow rule could, except in plan mode, for secrets, or to leave the sandbox. */
function mayWaive({ mode, rights, sandboxed }: Call, { request }: Extract<Verdict, { verdict: 'ask' }>): boolean {
  return request.rules !== undefined && mode !== 'plan' && !rights.secrets && (rights.level !== 'open' || !sandboxed);
}
