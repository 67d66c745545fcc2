// Judges a use of the user's credentials that sandboxed git asks for while it runs.
import type { AnalysedPart } from '../shell/analyse.ts';
import { credentialUsers } from '../shell/git.ts';
import type { Action, CredentialUse } from './actions.ts';
import type { Call } from './call.ts';
import { rulesToOffer } from './coverage.ts';
import { isPrivateHost, plainHost } from './hosts.ts';
import { commandRule, hostRule, ruleForCommand } from './rules.ts';
import { allow, ask, deny, type Verdict } from './verdicts.ts';

type Request = Extract<Action, { type: 'credentials' }>;

/** Stands for arguments that cannot be seen, so that only a rule for any arguments matches. */
const unseen = '…';

const reasons: Record<CredentialUse, (target: string) => string> = {
  push: (target) => `Git wants to push to ${target} with your credentials, which the command cannot see.`,
  fetch: (target) => `Git wants to fetch from ${target} with your credentials, which the command cannot see.`,
  sign: (target) => `Git wants to have ${target} sign with your key, which the command cannot see.`,
};

/** Finds the rule that matches the request. `users` is empty when a script or an alias runs git. */
function restriction(rules: string[], { use, host }: Request, users: AnalysedPart[]): string | undefined {
  const hidden = credentialUsers[use].flatMap((name) => [
    ['git', name],
    ['git', name, unseen],
  ]);
  const seen = [...users.flatMap(({ spellings }) => spellings), ...(use === 'sign' ? [] : [['git', use, unseen]])];
  const forHost = host && hostRule(rules, { host: plainHost(host), private: isPrivateHost(host) });
  return forHost || commandRule(rules, ['shell'], users.length > 0 ? seen : hidden);
}

/** A message differs each time, so a rule for signing takes any arguments. One for `git tag` keeps its option. */
function ruleFor(use: CredentialUse, { words, suggestion }: AnalysedPart): string | undefined {
  if (use !== 'sign') return suggestion && ruleForCommand('shell', suggestion.words, suggestion.anyArguments);
  if (words[0] !== 'git' || !credentialUsers.sign.includes(words[1] ?? '')) return undefined;
  return ruleForCommand('shell', words.slice(0, words[1] === 'tag' && /^-\w+$/.test(words[2] ?? '') ? 3 : 2), true);
}

/** `parts` are those of the running command, which has been judged already. */
export function judgeCredentials(call: Call, request: Request, parts: AnalysedPart[]): Verdict {
  const { use, target, covered } = request;
  const { mode, rules } = call;
  const users = parts.filter((part) => (use === 'sign' ? part.signs : part.transfer === use));
  const forbidding = restriction(rules.deny, request, users);
  if (forbidding) return deny(`denied by ${forbidding}`, 'denied', { rule: forbidding });
  if (mode === 'plan') return deny('plan mode is read-only', 'plan');
  if (covered || mode === 'full') return allow(call);

  const why = reasons[use](target);
  const asking = restriction(rules.ask, request, users);
  if (asking) return ask(call, { why: `${why} The rule ${asking} asks about this.` });

  const usual = ['git', use === 'sign' ? 'commit' : use];
  const needed =
    users.length > 0
      ? users.map((part) => ({ words: part.words, span: part.span, rule: ruleFor(use, part) }))
      : [{ words: [...usual, unseen], span: undefined, rule: ruleForCommand('shell', usual, true) }];
  const causes = needed.filter(({ words }) => !commandRule(rules.allow, ['shell'], [words]));
  if (causes.length === 0) return allow(call);
  return ask(call, { why, causes, rules: rulesToOffer(causes) });
}
