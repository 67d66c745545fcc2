// Gitea's API has neither threads nor a mark for outdated comments, so both are worked out here.
import { z } from 'zod';
import type { PullRequest, ReviewThread } from '../../protocol/forge.ts';
import { allOf, conversation, oldestFirst, toComment, unlessMissing } from './common-shapes.ts';
import { type GiteaApi, shapes } from './gitea-api.ts';

/** The text of the line that was commented on, without the diff's sign. */
const lineIn = (hunk = '') =>
  hunk
    .split('\n')
    .findLast((row) => /^[ +-]/.test(row))
    ?.slice(1)
    .trimEnd();

export const reviewsOf = ({ pages }: GiteaApi, { number }: PullRequest) =>
  allOf(pages(`/pulls/${number}/reviews`, shapes.review), 'reviews');

export async function giteaThreads(api: GiteaApi, pull: PullRequest): Promise<ReviewThread[]> {
  const [{ user: author }, reviews, remarks] = await Promise.all([
    api.get(`/pulls/${pull.number}`, shapes.pull),
    reviewsOf(api, pull),
    allOf(api.pages(`/issues/${pull.number}/comments`, shapes.comment), 'comments'),
  ]);
  const comments = [];
  for (const review of reviews.filter(({ state, comments_count }) => state !== 'PENDING' && comments_count > 0)) {
    const own = await api.get(`/pulls/${pull.number}/reviews/${review.id}/comments`, z.array(shapes.lineComment));
    comments.push(...own.map((comment) => ({ ...comment, review })));
  }

  const threads: (ReviewThread & { path: string; line: number })[] = [];
  const reviewOf = new Map<ReviewThread, number>();
  for (const comment of comments.sort((a, b) => a.id - b.id)) {
    const { path, position, original_position, diff_hunk: hunk, review } = comment;
    const place = { path, line: position || original_position, removed: position === 0 };
    const last = threads.findLast(
      (each) => each.path === path && each.line === place.line && each.removed === place.removed,
    );
    // A reviewer's new remark must not vanish into a thread that is resolved, or about what once stood on the line.
    const isAnswer = comment.user?.login === author?.login;
    if (
      last &&
      (isAnswer || reviewOf.get(last) === review.id || (!last.resolved && lineIn(last.hunk) === lineIn(hunk)))
    ) {
      last.comments.push(toComment(comment));
      continue;
    }
    const thread = {
      id: `line:${comment.id}`,
      ...place,
      commit: review.commit_id,
      hunk,
      resolved: Boolean(comment.resolver),
      outdated: false,
      comments: [toComment(comment)],
    };
    threads.push(thread);
    reviewOf.set(thread, review.id);
  }

  const older = threads.filter(({ commit, removed, hunk }) => commit !== pull.head && !removed && hunk);
  for (const [path, inFile] of Map.groupBy(older, (thread) => thread.path)) {
    const route = `/raw/${path.split('/').map(encodeURIComponent).join('/')}`;
    // A path that climbs would name another part of the API.
    const asking = path.split('/').includes('..') ? undefined : api.connection.text(api.at(route, { ref: pull.head }));
    const lines = (await (asking && unlessMissing(asking)))?.split('\n');
    for (const thread of inFile) {
      thread.outdated = lines?.[thread.line - 1]?.trimEnd() !== lineIn(thread.hunk);
      if (!thread.outdated) thread.commit = pull.head;
    }
  }
  return oldestFirst([...conversation(reviews, remarks), ...threads]);
}
