// Gitea and Forgejo.
import { z } from 'zod';
import type { ForgeRepository, PullRequest } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import {
  allOf,
  allowedMethods,
  findIssues,
  mostItems,
  toIssue,
  toStatusCheck,
  unlessMissing,
} from './common-shapes.ts';
import type { Forge, Login } from './forge.ts';
import { giteaApi, shapes } from './gitea-api.ts';
import { giteaThreads, reviewsOf } from './gitea-threads.ts';

type RawPull = z.infer<typeof shapes.pull>;

const draftTitle = /^(WIP:|\[WIP\])/i;
/** Gitea also says "not mergeable" while it is working that out, as it does after each push. */
const checkingMs = 15_000;
const closedPullsSearched = 100;

/** Gitea cannot list the pull requests of one branch, so the number is kept once it has been found. */
const numbers = new Map<string, number>();

export function giteaForge(repository: ForgeRepository, login: Login): Forge {
  const { url: page, owner, name, fork } = repository;
  const api = giteaApi(login, `/repos/${owner}/${name}`);
  const { get, post, pages } = api;

  function toPull({ number, title, state, merged, mergeable, base, head, ...rest }: RawPull): PullRequest {
    const draft = rest.draft ?? draftTitle.test(title);
    const isUnknown = !mergeable && (draft || Date.now() - Date.parse(rest.updated_at) < checkingMs);
    return {
      number,
      title,
      url: `${page}/pulls/${number}`,
      state: merged ? 'merged' : state === 'open' ? 'open' : 'closed',
      draft,
      // Unlike `ref`, the label keeps the name of a branch that has been deleted.
      base: base.label,
      branch: head.label,
      head: head.sha,
      mergeable: isUnknown ? undefined : mergeable,
    };
  }

  /** Gitea names the branch's present tip even after a merge. Only the pull request's own ref stays at what was merged. */
  async function asMerged(pull: RawPull): Promise<RawPull> {
    const refs = z.array(z.object({ object: z.object({ sha: z.string() }) }));
    const [own] = (await unlessMissing(get(`/git/refs/pull/${pull.number}/head`, refs))) ?? [];
    return { ...pull, head: { ...pull.head, sha: own?.object.sha ?? '' } };
  }

  const isFrom = (branch: string, { base, head }: RawPull) =>
    head.label === branch &&
    (fork ? head.repo?.owner.login.toLowerCase() === fork.owner.toLowerCase() : head.repo?.id === base.repo?.id);

  async function search(branch: string, state: string, most: number) {
    let count = 0;
    for await (const pulls of pages('/pulls', shapes.pull, { state, sort: 'recentupdate' })) {
      const found = pulls.find((pull) => isFrom(branch, pull));
      count += pulls.length;
      if (found || count >= most) return found;
    }
  }

  async function checks({ head }: PullRequest) {
    const all = await allOf(pages(`/commits/${head}/status`, shapes.status, { field: 'statuses' }), 'checks');
    return all.map((status) => toStatusCheck(page, { ...status, state: status.status }));
  }

  /** The check's link only picks among this commit's jobs. It is never fetched. */
  async function jobLog({ head }: PullRequest, link = '') {
    const [jobPath, runPath = ''] = /(\/actions\/runs\/\d+)\/jobs\/\d+$/.exec(link) ?? [];
    if (!jobPath) return undefined;
    const runs = await allOf(pages('/actions/runs', shapes.action, { field: 'workflow_runs', head_sha: head }), 'runs');
    const run = runs.find(({ html_url }) => html_url.endsWith(runPath));
    const jobs = run && (await allOf(pages(`/actions/runs/${run.id}/jobs`, shapes.action, { field: 'jobs' }), 'jobs'));
    const job = jobs?.find(({ html_url }) => html_url.endsWith(jobPath));
    return job && api.connection.log(api.at(`/actions/jobs/${job.id}/logs`));
  }

  const numbered = (number: number) => get(`/issues/${number}`, shapes.issue);
  const issues = (query: Record<string, string>) =>
    get('/issues', z.array(shapes.issue), { type: 'issues', limit: '50', ...query });

  return {
    async describe() {
      const said = await get('', shapes.repository);
      const methods = allowedMethods({
        merge: said.allow_merge_commits,
        squash: said.allow_squash_merge,
        rebase: said.allow_rebase,
      });
      const rank = (method: string) => (method === said.default_merge_style ? 0 : 1);
      return { defaultBranch: said.default_branch, mergeMethods: methods.sort((a, b) => rank(a) - rank(b)) };
    },

    findIssues: (text) =>
      findIssues(page, text, {
        numbered,
        latest: () => issues({ state: 'open' }),
        search: (words) => issues({ state: 'all', q: words.join(' ') }),
      }),

    async issue(number) {
      const issue = await numbered(number);
      return toIssue(page, issue, await allOf(pages(`/issues/${number}/comments`, shapes.comment), 'comments'));
    },

    async pullRequestOf(branch) {
      const key = `${page} ${fork?.owner} ${branch}`;
      const number = numbers.get(key);
      const read = number ? await unlessMissing(get(`/pulls/${number}`, shapes.pull)) : undefined;
      const known = read && isFrom(branch, read) ? read : undefined;
      const found =
        known?.state === 'open'
          ? known
          : ((await search(branch, 'open', mostItems)) ??
            (await search(branch, 'closed', closedPullsSearched)) ??
            known);
      if (found) numbers.set(key, found.number);
      return found && toPull(found.merged ? await asMerged(found) : found);
    },

    async open({ branch, base, title, body, draft }) {
      const head = fork ? `${fork.owner}:${branch}` : branch;
      const marked = draft && !draftTitle.test(title) ? `WIP: ${title}` : title;
      return toPull(await post('/pulls', shapes.pull, { head, base, title: marked, body }));
    },

    checks,

    async log(pull, checkId) {
      const check = (await checks(pull)).find(({ id }) => id === checkId);
      return (await unlessMissing(jobLog(pull, check?.url))) || check?.description;
    },

    threads: (pull) => giteaThreads(api, pull),

    async reply(pull, { path, line, removed }, body) {
      if (!path) return void (await post(`/issues/${pull.number}/comments`, z.unknown(), { body }));
      // A reply is a review of one comment, and Gitea would publish the user's unfinished review with it.
      if ((await reviewsOf(api, pull)).some(({ state, user }) => state === 'PENDING' && user?.login === login.user)) {
        throw new Problem(
          'forge.refused',
          'You have an unfinished review of this pull request. Submit or discard it first.',
        );
      }
      const comments = [{ path, body, [removed ? 'old_position' : 'new_position']: line }];
      await post(`/pulls/${pull.number}/reviews`, z.unknown(), { event: 'COMMENT', commit_id: pull.head, comments });
    },

    async merge({ number, head }, method) {
      await post(`/pulls/${number}/merge`, z.unknown(), { Do: method, head_commit_id: head });
    },
  };
}
