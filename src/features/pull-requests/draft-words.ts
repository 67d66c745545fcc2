// The title and description that the user starts from. What it says of checks comes from the receipts alone.
import { supersedes } from '../../audit/check-history.ts';
import { isCode } from '../../audit/files/file-history.ts';
import { admitsFailure, claimsIn } from '../../audit/signs/claim-words.ts';
import type { LastCheck, TurnAudit } from '../../protocol/audit.ts';
import type { PullRequestText } from '../../protocol/pull-requests.ts';
import { checkLabels, checkWords } from '../../protocol/text/check-words.ts';
import { code } from '../../protocol/text/fences.ts';
import { listed } from '../../protocol/text/figures.ts';

export interface SessionFacts {
  title: string;
  /** The latest revision of the summary. */
  summary?: string;
  /** Of the turns that the summary does not cover, the answer of the one that changed the most files. */
  answer?: string;
  turns: Pick<TurnAudit, 'files' | 'lastChecks' | 'warnings'>[];
  /** The numbers of the issues that were attached to its messages. */
  issues: number[];
}

export interface DraftFacts {
  branch: string;
  /** Oldest first. */
  commits: { subject: string; body: string }[];
  hasUncommitted: boolean;
  template?: string;
  session?: SessionFacts;
}

const most = { commits: 30, title: 120, answer: 3000 };

const bullets = (items: string[]) => items.map((item) => `- ${item}`).join('\n');
const paragraphs = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n\n');

// A warning must be sure of a claim. A draft loses little by a doubt, so these looser words count too.
const aCheck = /\b(tests?|specs?|suite|lint(s|er|ing)?|type[- ]?check\w*|tsc|builds?|compiles?|CI)\b/i;
const wentWell =
  /\bpass(es|ed|ing)?\b(?! (to|an?|the|its|their|through|into|as|by)\b| `)|\b(green|clean(ly)?|succe\w+|works|verified|no (\w+ )?(errors|failures|warnings))\b|[✅✓✔]/i;
const soundsLikeClaim = (sentence: string) =>
  (/\b\d+ pass(ed|ing)\b/.test(sentence) || (aCheck.test(sentence) && wentWell.test(sentence))) &&
  !admitsFailure(sentence);

/** Takes out what the model says of passing checks, and what it asks the user. A clause before a claim is kept. */
function sentenceToKeep(sentence: string): string {
  if (sentence.endsWith('?')) return '';
  const [claim] = claimsIn(sentence);
  if (!claim) return soundsLikeClaim(sentence) ? '' : sentence;
  const lead = /^(.+)(?:, and|, so|;| [—–]) [^,;]*$/.exec(sentence.slice(0, sentence.indexOf(claim.quote)))?.[1];
  return lead ? `${lead}.` : '';
}

function withoutClaims(text: string): string {
  const lines = text.split('\n').flatMap((line) => {
    const [, marker = '', words = ''] = /^(\s*(?:[-*]\s+|\d+\.\s+)?)(.*)$/s.exec(line) ?? [];
    const sentences = words.trimEnd().split(/(?<=[.!?])\s+/);
    const kept = sentences.map(sentenceToKeep);
    if (kept.every((sentence, at) => sentence === sentences[at])) return [line];
    return kept.some(Boolean) ? [marker + kept.filter(Boolean).join(' ')] : [];
  });
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function under(heading: string, summary = ''): string {
  const section = summary.split(/^##[ \t]+/m).find((part) => part.toLowerCase().startsWith(heading.toLowerCase()));
  return section?.replace(/^.*/, '').trim() ?? '';
}

function description({ commits, session }: DraftFacts): string {
  const status = under('Work status', session?.summary).matchAll(/^\s*[-*]\s+\**Done:\**\s*(\S)(.*)/gim);
  const done = [...status].map(([, first = '', rest]) => first.toUpperCase() + rest);
  const answer = (session?.answer?.length ?? 0) <= most.answer && session?.answer;
  const told = withoutClaims(paragraphs(under('Goal', session?.summary), bullets(done), answer));
  if (commits.length === 1) return told || withoutClaims(commits[0]?.body ?? '');
  const rest = commits.length - most.commits;
  const subjects = commits.slice(0, most.commits).map(({ subject }) => subject);
  const list = bullets(rest > 0 ? [...subjects, `And ${rest} more`] : subjects);
  return paragraphs(told, told && list && 'Commits:', list);
}

/** The last result of each check in these turns, with all the code that has changed since. */
function lastResults(turns: SessionFacts['turns']): LastCheck[] {
  let results: LastCheck[] = [];
  for (const { files, lastChecks } of turns) {
    const changed = files.map(({ path }) => path).filter(isCode);
    const standing = results
      .filter((earlier) => !lastChecks.some((later) => supersedes(later, earlier)))
      .map((check) => ({ ...check, changedSince: [...new Set([...check.changedSince, ...changed])] }));
    results = [...standing, ...lastChecks];
  }
  return results;
}

function checkLine(check: LastCheck): string {
  const { kind, command, directory, partial, newlySkipped, changedSince } = check;
  return [
    `${checkLabels[kind]}, ${code(command)}${directory ? ` in ${code(directory)}` : ''}: ${checkWords(check)}.`,
    partial && 'This was a part of them only.',
    newlySkipped > 0 && `${newlySkipped} of those skipped ran before.`,
    changedSince.length > 0 && `Changed since: ${listed(changedSince.map(code))}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const standingWarnings = (turns: SessionFacts['turns']): string[] => [
  ...new Set(
    turns.flatMap(({ warnings }) => warnings.flatMap(({ standing, text }) => (standing === 'open' ? text : []))),
  ),
];

function testing({ session, hasUncommitted }: DraftFacts): string {
  if (!session?.turns.some(({ files, lastChecks }) => files.length + lastChecks.length > 0)) return '';
  const results = lastResults(session.turns);
  const warnings = standingWarnings(session.turns);
  return paragraphs(
    results.length > 0 ? bullets(results.map(checkLine)) : 'No checks ran in the session.',
    results.length > 0 && hasUncommitted && 'They ran in a folder that has changes which are not in this pull request.',
    warnings.length > 0 && `Warnings that stand:\n\n${bullets(warnings)}`,
  );
}

/** Puts text at the end of the template's first section whose heading fits. Its boxes stay unticked. */
function fill(template: string, fits: RegExp, text: string): string | undefined {
  // A comment may hold what looks like a heading.
  const visible = template.replace(/<!--.*?-->/gs, (comment) => ' '.repeat(comment.length));
  const headings = [...visible.matchAll(/^#{1,6} .*/gm)];
  const at = headings.findIndex(([heading]) => fits.test(heading));
  if (at < 0) return undefined;
  const end = headings[at + 1]?.index ?? template.length;
  return paragraphs(template.slice(0, end).trimEnd(), text, template.slice(end));
}

function titleOf({ branch, commits, session }: DraftFacts): string {
  const [first] = commits;
  const title = (commits.length > 1 && session?.title) || first?.subject || session?.title || branch;
  return title.slice(0, most.title).toWellFormed();
}

export function draftWords(facts: DraftFacts): PullRequestText {
  const closes = facts.session?.issues.map((number) => `Closes #${number}`).join('\n');
  const [about, checks] = [paragraphs(description(facts), closes), testing(facts)];
  let body = facts.template?.replaceAll('\r\n', '\n').trim() ?? '';
  // The checks go in first, so that no heading of the model's is taken for one of the template's.
  if (checks)
    body = fill(body, /\b(test(s|ed|ing)?|verif\w+|validation)\b/i, checks) ?? paragraphs(body, '## Checks', checks);
  body = fill(body, /\b(summary|description|overview|what|changes)\b/i, about) ?? paragraphs(about, body);
  return { title: titleOf(facts), body };
}
