// The parts of Gitea's and Forgejo's API that Sightline reads.
import { z } from 'zod';
import { connectionTo } from './connection.ts';
import type { Login } from './forge.ts';
import { notAnApi } from './refusals.ts';

const text = z.string().nullish();
const user = z.object({ login: z.string() });
const comment = z.object({ id: z.number(), user: user.nullish(), body: text, created_at: text });
const side = z.object({
  label: z.string(),
  sha: z.string(),
  repo: z.object({ id: z.number(), owner: user }).nullish(),
});

export const shapes = {
  user,
  comment,
  repository: z.object({
    default_branch: z.string(),
    allow_merge_commits: z.boolean().optional(),
    allow_squash_merge: z.boolean().optional(),
    allow_rebase: z.boolean().optional(),
    default_merge_style: text,
  }),
  issue: z.object({
    number: z.number(),
    title: z.string(),
    state: z.string(),
    body: text,
    user: user.nullish(),
    labels: z.array(z.object({ name: z.string() })).nullish(),
    pull_request: z.unknown().optional(),
  }),
  pull: z.object({
    id: z.number(),
    number: z.number(),
    title: z.string(),
    state: z.string(),
    user: user.nullish(),
    merged: z.boolean(),
    mergeable: z.boolean(),
    draft: z.boolean().optional(),
    updated_at: z.string(),
    base: side,
    head: side,
  }),
  status: z.object({ id: z.number(), context: z.string(), status: z.string(), description: text, target_url: text }),
  review: comment.extend({
    state: z.string(),
    submitted_at: text,
    dismissed: z.boolean().optional(),
    commit_id: z.string(),
    comments_count: z.number(),
  }),
  lineComment: comment.extend({
    path: z.string(),
    position: z.number(),
    original_position: z.number(),
    diff_hunk: z.string(),
    resolver: user.nullish(),
  }),
  /** A run of a workflow, or one of its jobs. */
  action: z.object({ id: z.number(), html_url: z.string() }),
};

type Query = Record<string, string>;

export function giteaApi(login: Login, base = '') {
  const connection = connectionTo('gitea', `${login.site}/api/v1`, login);
  const at = (route: string, query?: Query) =>
    `${connection.api}${base}${route}${query ? `?${new URLSearchParams(query)}` : ''}`;

  async function parsed<Value>(response: Response, shape: z.ZodType<Value>): Promise<Value> {
    const result = shape.safeParse(await response.json().catch(() => undefined));
    if (!result.success) throw notAnApi(connection);
    return result.data;
  }

  const get = async <Value>(route: string, shape: z.ZodType<Value>, query?: Query) =>
    parsed(await connection.fetch(at(route, query)), shape);

  async function post<Value>(route: string, shape: z.ZodType<Value>, body: object) {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    return parsed(await connection.fetch(at(route), init), shape);
  }

  /**
   * Reads on until a page brings nothing new. The server chooses how long a page is, some lists have no link to their
   * next page, and some are not paged at all. `field` names the list within the answer.
   */
  async function* pages<Item extends { id: number }>(
    route: string,
    item: z.ZodType<Item>,
    { field, ...query }: Query = {},
  ): AsyncGenerator<Item[]> {
    const list = z.preprocess((body) => (field ? Object(body)[field] : body) ?? [], z.array(item));
    const seen = new Set<number>();
    for (let page = 1; ; page++) {
      const fresh = (await get(route, list, { ...query, limit: '50', page: `${page}` })).filter(
        ({ id }) => !seen.has(id),
      );
      if (fresh.length === 0) return;
      for (const { id } of fresh) seen.add(id);
      yield fresh;
    }
  }

  return { connection, at, get, post, pages };
}

export type GiteaApi = ReturnType<typeof giteaApi>;
