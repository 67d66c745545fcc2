// GitHub, GitHub Enterprise Cloud and GitHub Enterprise Server.
import { Octokit, type RestEndpointMethodTypes } from '@octokit/rest';
import type { ForgeRepository, PullRequest } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import {
  allOf,
  allowedMethods,
  conversation,
  findIssues,
  oldestFirst,
  statusOf,
  toIssue,
  toStatusCheck,
  unlessMissing,
  webLink,
} from './common-shapes.ts';
import { connectionTo } from './connection.ts';
import type { Forge, Login } from './forge.ts';
import { lineThreads } from './github-threads.ts';

type RawPull = RestEndpointMethodTypes['pulls']['get']['response']['data'];

const per_page = 100;
const silent = () => {};

/** `root` holds both the REST API and GraphQL. */
export function gitHubApiOf(site: string): { root: string; rest: string } {
  const { host } = new URL(site);
  const isCloud = host === 'github.com' || host.endsWith('.ghe.com');
  return isCloud
    ? { root: `https://api.${host}`, rest: `https://api.${host}` }
    : { root: `${site}/api`, rest: `${site}/api/v3` };
}

export function gitHubForge(repository: ForgeRepository, login: Login, api = gitHubApiOf(login.site)): Forge {
  const { url: page, owner, name: repo, fork } = repository;
  const connection = connectionTo('github', api.root, login);
  // Octokit is not told the token, so none of its errors can hold it.
  const octokit = new Octokit({
    baseUrl: api.rest,
    request: { fetch: connection.fetch },
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  octokit.hook.error('request', (error) => {
    throw error.cause instanceof Problem ? error.cause : error;
  });
  const { actions, issues, pulls, repos, checks, search } = octokit.rest;
  const here = { owner, repo };
  const headOf = (branch: string) => `${fork?.owner ?? owner}:${branch}`;

  /** Some lists lie in a field of their answer, so the pages are counted here. */
  async function* pages<Data, Item>(
    ask: (paging: { per_page: number; page: number }) => Promise<{ data: Data; headers: { link?: string } }>,
    listIn: (data: Data) => Item[],
  ) {
    for (let number = 1; ; number++) {
      const { data, headers } = await ask({ per_page, page: number });
      yield listIn(data);
      if (!headers.link?.includes('rel="next"') || listIn(data).length === 0) return;
    }
  }
  const whole = <List>(list: List) => list;

  const toPull = ({ number, title, state, merged, draft = false, base, head, ...rest }: RawPull): PullRequest => ({
    number,
    title,
    url: `${page}/pull/${number}`,
    state: merged ? 'merged' : state,
    draft,
    base: base.ref,
    branch: head.ref,
    head: head.sha,
    mergeable: rest.mergeable ?? undefined,
    blocked: ['blocked', 'behind'].includes(rest.mergeable_state),
  });

  const numbered = async (issue_number: number) => (await issues.get({ ...here, issue_number })).data;
  const commentsOn = (issue_number: number) =>
    allOf(
      pages((paging) => issues.listComments({ ...here, issue_number, ...paging }), whole),
      'comments',
    );

  function runsOf({ head: ref }: PullRequest) {
    const all = pages(
      (paging) => checks.listForRef({ ...here, ref, ...paging }),
      (data) => data.check_runs,
    );
    return allOf(all, 'checks');
  }

  /** A workflow that starts again on one commit, as when a title is edited, leaves its earlier jobs in the list. */
  async function latestRunsOf(pull: PullRequest) {
    const runs = await runsOf(pull);
    if (new Set(runs.map(({ name }) => name)).size === runs.length) return runs;
    const all = pages(
      (paging) => actions.listWorkflowRunsForRepo({ ...here, head_sha: pull.head, ...paging }),
      (data) => data.workflow_runs,
    );
    // Where Actions are turned off or closed to the token, nothing is left out.
    const started = await allOf(all, 'workflow runs').catch((error: Problem) => {
      if (['forge.offline', 'forge.rate-limit'].includes(error.code)) throw error;
      return [];
    });
    const workflows = new Map(started.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
    const jobs = Map.groupBy(runs, ({ id, name, check_suite }) => `${workflows.get(check_suite?.id) ?? id} ${name}`);
    return [...jobs.values()].flatMap((namesakes) => {
      const latest = Math.max(...namesakes.map(({ check_suite }) => check_suite?.id ?? 0));
      return namesakes.filter(({ check_suite }) => (check_suite?.id ?? 0) === latest);
    });
  }

  async function statusesOf({ head: ref }: PullRequest) {
    const all = pages(
      (paging) => repos.getCombinedStatusForRef({ ...here, ref, ...paging }),
      (data) => data.statuses,
    );
    return (await allOf(all, 'checks')).map((status) => toStatusCheck(page, status));
  }

  return {
    async describe() {
      const { data } = await repos.get(here);
      const allowed = {
        merge: data.allow_merge_commit,
        squash: data.allow_squash_merge,
        rebase: data.allow_rebase_merge,
      };
      return { defaultBranch: data.default_branch, mergeMethods: allowedMethods(allowed) };
    },

    findIssues: (text) =>
      findIssues(page, text, {
        numbered,
        latest: async () => (await issues.listForRepo({ ...here, state: 'open', per_page })).data,
        async search(words) {
          // In quotes, a word cannot be a qualifier that names another repository.
          const q = `repo:${owner}/${repo} is:issue ${words.map((word) => `"${word.replaceAll('\\', '')}"`).join(' ')}`;
          return (await search.issuesAndPullRequests({ q, per_page: 10 })).data.items;
        },
      }),

    issue: async (number) => toIssue(page, await numbered(number), await commentsOn(number)),

    async pullRequestOf(branch) {
      const { data } = await pulls.list({ ...here, head: headOf(branch), state: 'all', per_page });
      // An organisation's fork of its own repository has the same label.
      const own = data.filter(({ head, base }) => head.ref === branch && (head.repo?.id === base.repo.id) === !fork);
      const found = own.find(({ state }) => state === 'open') ?? own[0];
      // Only a single pull request says whether it can be merged.
      return found && toPull((await pulls.get({ ...here, pull_number: found.number })).data);
    },

    async open({ branch, ...rest }) {
      const head_repo = fork?.owner.toLowerCase() === owner.toLowerCase() ? `${fork.owner}/${fork.name}` : undefined;
      return toPull((await pulls.create({ ...here, head: headOf(branch), head_repo, ...rest })).data);
    },

    async checks(pull) {
      const [runs, statuses] = await Promise.all([latestRunsOf(pull), statusesOf(pull)]);
      const ofRuns = runs.map(({ id, name, status, conclusion, output, html_url }) => ({
        id: `run:${id}`,
        name,
        status: statusOf(status === 'completed' ? String(conclusion) : 'pending'),
        description: output.title || undefined,
        url: webLink(html_url, page),
      }));
      return [...ofRuns, ...statuses];
    },

    async log(pull, checkId) {
      const run = (await runsOf(pull)).find(({ id }) => `run:${id}` === checkId);
      if (!run) return (await statusesOf(pull)).find(({ id }) => id === checkId)?.description;
      // A job of GitHub Actions has the id of its check run.
      const address = `${api.rest}/repos/${owner}/${repo}/actions/jobs/${run.id}/logs`;
      const log = run.app?.slug === 'github-actions' && (await unlessMissing(connection.log(address)));
      if (log) return log;
      const { title, summary, text, annotations_count } = run.output;
      const notes = pages(
        (paging) => checks.listAnnotations({ ...here, check_run_id: Number(run.id), ...paging }),
        whole,
      );
      const lines = (annotations_count > 0 ? await allOf(notes, 'annotations') : []).map(
        ({ path, start_line, message }) => `${path}:${start_line}: ${message ?? ''}`,
      );
      return [title, summary, text, lines.join('\n')].filter(Boolean).join('\n\n') || undefined;
    },

    async threads({ number }) {
      const [reviews, comments, onLines] = await Promise.all([
        allOf(
          pages((paging) => pulls.listReviews({ ...here, pull_number: number, ...paging }), whole),
          'reviews',
        ),
        commentsOn(number),
        lineThreads(octokit, { ...here, number }),
      ]);
      return oldestFirst([...conversation(reviews, comments), ...onLines]);
    },

    async reply({ number }, { path, comments: [first] }, body) {
      if (!path) await issues.createComment({ ...here, issue_number: number, body });
      else
        await pulls.createReplyForReviewComment({ ...here, pull_number: number, comment_id: Number(first?.id), body });
    },

    async merge({ number, head }, merge_method) {
      await pulls.merge({ ...here, pull_number: number, sha: head, merge_method });
    },
  };
}
