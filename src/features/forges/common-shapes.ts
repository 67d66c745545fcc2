// Gitea's API was modelled on GitHub's, so these parts are read alike.
import type { ForgeCheck, ForgeComment, Issue, IssueHead, MergeMethod, ReviewThread } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';

type User = { login: string } | null;
type Text = string | null;

interface RawComment {
  id: number | bigint;
  user?: User;
  body?: Text;
  created_at?: Text;
}

export interface RawIssue {
  number: number;
  title: string;
  state: string;
  body?: Text;
  user?: User;
  labels?: (string | { name?: string })[] | null;
  pull_request?: unknown;
}

export const mostItems = 2000;
const foundIssues = 10;

/** A list is whole or is refused, since a missing part could be a failed check. */
export async function allOf<Item>(pages: AsyncIterable<Item[]>, what: string): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) {
    if (items.push(...page) <= mostItems) continue;
    const most = mostItems.toLocaleString('en');
    throw new Problem('forge.too-long', `There are more than ${most} ${what}. Read them on the forge's own page.`);
  }
  return items;
}

export const unlessMissing = <Value>(asking: Promise<Value>): Promise<Value | undefined> =>
  asking.catch((error: Problem) => {
    if (error.code !== 'forge.missing') throw error;
    return undefined;
  });

export const toComment = ({ id, user, body, created_at }: RawComment): ForgeComment => ({
  id: String(id),
  author: user?.login ?? 'ghost',
  body: body ?? '',
  at: Date.parse(created_at ?? '') || 0,
});

/** `page` is the repository's. Links are made from it, so that a forge's text cannot choose where they lead. */
const toIssueHead = (page: string, { number, title, state }: RawIssue): IssueHead => ({
  number,
  title,
  url: `${page}/issues/${number}`,
  open: state === 'open',
});

export const toIssue = (page: string, issue: RawIssue, comments: RawComment[]): Issue => ({
  ...toIssueHead(page, issue),
  author: issue.user?.login ?? 'ghost',
  body: issue.body ?? '',
  labels: (issue.labels ?? []).flatMap((label) => (typeof label === 'string' ? label : (label.name ?? []))),
  comments: comments.map(toComment),
});

interface IssueSource {
  latest(): Promise<RawIssue[]>;
  numbered(number: number): Promise<RawIssue>;
  search(words: string[]): Promise<RawIssue[]>;
}

/** A forge's search knows only whole words and is rationed, so the latest issues are matched here first. */
export async function findIssues(page: string, typed: string, source: IssueSource): Promise<IssueHead[]> {
  const text = typed.trim().replace(/^#/, '').toLowerCase();
  const words = text.split(/[\s"]+/).filter(Boolean);
  const isNumber = /^\d{1,9}$/.test(text);
  const matches = ({ number, title }: RawIssue) =>
    isNumber ? String(number).startsWith(text) : words.every((word) => title.toLowerCase().includes(word));
  const [exact, latest] = await Promise.all([
    isNumber ? unlessMissing(source.numbered(Number(text))) : undefined,
    source.latest(),
  ]);
  const near = [...(exact ? [exact] : []), ...latest.filter(matches)].filter((issue) => !issue.pull_request);
  const searches = !isNumber && words.join('').length >= 3 && near.length < foundIssues;
  const far = searches
    ? await source.search(words).catch((error: Problem) => {
        if (error.code !== 'forge.rate-limit' || near.length === 0) throw error;
        return [];
      })
    : [];
  const byNumber = new Map([...near, ...far].map((issue) => [issue.number, toIssueHead(page, issue)]));
  return [...byNumber.values()].slice(0, foundIssues);
}

/** The methods that are not turned off. A user who may not push is told of none, and gets all three. */
export const allowedMethods = (allowed: Record<MergeMethod, boolean | undefined>): MergeMethod[] =>
  (['merge', 'squash', 'rebase'] as const).filter((method) => allowed[method] !== false);

/** Anyone who may report a check chooses its link. */
export function webLink(address: Text | undefined, page: string): string | undefined {
  const url = address ? URL.parse(address, page) : null;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

const statuses: Record<string, ForgeCheck['status']> = {
  pending: 'running',
  success: 'passed',
  skipped: 'skipped',
  neutral: 'skipped',
};

/** A result that is not known to be good counts as a failure. */
export const statusOf = (result: string): ForgeCheck['status'] => statuses[result] ?? 'failed';

export const toStatusCheck = (
  page: string,
  {
    context,
    state,
    description,
    target_url,
  }: { context: string; state: string; description?: Text; target_url?: Text },
): ForgeCheck => ({
  id: `status:${context}`,
  name: context,
  status: statusOf(state),
  description: description || undefined,
  url: webLink(target_url, page),
});

type RawReview = Omit<RawComment, 'created_at'> & { state: string; submitted_at?: Text; dismissed?: boolean };

const verdicts: Record<string, ReviewThread['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  REQUEST_CHANGES: 'changes-requested',
};

/** The threads on no line. A review is resolved once it is dismissed, or its author has given a later verdict. */
export function conversation(reviews: RawReview[], comments: RawComment[]): ReviewThread[] {
  const given = reviews.filter(({ state, body }) => state !== 'PENDING' && (body || verdicts[state]));
  const ofReviews = given.map((review, index) => {
    const isDismissed = review.dismissed === true || review.state === 'DISMISSED';
    const isReplaced = given
      .slice(index + 1)
      .some(({ user, state }) => user?.login === review.user?.login && verdicts[state]);
    return {
      id: `review:${review.id}`,
      resolved: isDismissed || isReplaced,
      outdated: false,
      verdict: isDismissed ? undefined : verdicts[review.state],
      comments: [toComment({ ...review, created_at: review.submitted_at })],
    };
  });
  const ofComments = comments.map((comment) => ({
    id: `comment:${comment.id}`,
    resolved: false,
    outdated: false,
    comments: [toComment(comment)],
  }));
  return [...ofReviews, ...ofComments];
}

export const oldestFirst = (threads: ReviewThread[]): ReviewThread[] =>
  threads.toSorted((a, b) => (a.comments[0]?.at ?? 0) - (b.comments[0]?.at ?? 0));
