// Only GitHub's GraphQL says which comments form a thread, and whether it is resolved.
import type { Octokit } from '@octokit/rest';
import type { ReviewThread } from '../../protocol/forge.ts';
import { allOf } from './common-shapes.ts';

interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface CommentNode {
  fullDatabaseId: string;
  author: { login: string } | null;
  body: string;
  createdAt: string;
  state: string;
  diffHunk: string;
  originalCommit: { oid: string } | null;
}

interface ThreadNode {
  id: string;
  path: string;
  line: number | null;
  originalLine: number | null;
  diffSide: string;
  isResolved: boolean;
  isOutdated: boolean;
  comments: Page<CommentNode>;
}

const commentPage = `
  pageInfo { hasNextPage endCursor }
  nodes { fullDatabaseId author { login } body createdAt state diffHunk originalCommit { oid } }`;

const threadsQuery = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      headRefOid
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id path line originalLine diffSide isResolved isOutdated comments(first: 100) { ${commentPage} } }
      }
    }
  }
}`;

const commentsQuery = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${commentPage} } } }
}`;

async function* pagesFrom<Node>(first: Page<Node>, next: (after: string | null) => Promise<Page<Node>>) {
  let page = first;
  yield page.nodes;
  while (page.pageInfo.hasNextPage && page.nodes.length > 0) {
    page = await next(page.pageInfo.endCursor);
    yield page.nodes;
  }
}

export async function lineThreads(
  { graphql }: Octokit,
  pull: { owner: string; repo: string; number: number },
): Promise<ReviewThread[]> {
  type Answer = { repository: { pullRequest: { headRefOid: string; reviewThreads: Page<ThreadNode> } } };
  const read = async (after: string | null) =>
    (await graphql<Answer>(threadsQuery, { ...pull, after })).repository.pullRequest;
  const { headRefOid, reviewThreads } = await read(null);
  const pages = pagesFrom(reviewThreads, async (after) => (await read(after)).reviewThreads);

  const threads: ReviewThread[] = [];
  for (const { id, comments: firstPage, ...thread } of await allOf(pages, 'review threads')) {
    const more = async (after: string | null) =>
      (await graphql<{ node: Pick<ThreadNode, 'comments'> }>(commentsQuery, { id, after })).node.comments;
    const comments = (await allOf(pagesFrom(firstPage, more), 'comments')).filter(({ state }) => state !== 'PENDING');
    const [first] = comments;
    if (!first) continue;
    threads.push({
      id,
      path: thread.path,
      line: thread.line ?? thread.originalLine ?? undefined,
      removed: thread.diffSide === 'LEFT',
      commit: thread.line === null ? first.originalCommit?.oid : headRefOid,
      hunk: first.diffHunk,
      resolved: thread.isResolved,
      outdated: thread.isOutdated,
      comments: comments.map(({ fullDatabaseId, author, body, createdAt }) => ({
        id: fullDatabaseId,
        author: author?.login ?? 'ghost',
        body,
        at: Date.parse(createdAt),
      })),
    });
  }
  return threads;
}
