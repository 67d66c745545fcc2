// A GitHub on loopback. Every request and answer is held to GitHub's published description, and GraphQL is executed
// against its published schema. What the operations do is written here, after GitHub's documentation.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, graphql } from 'graphql';
import { describedApi } from './github-description.js';

const graphSchema = buildClientSchema(published.json.data ?? published.json);
const hash = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');
const failure = (status, message, errors) => ({
  status,
  value: { message, documentation_url: 'https://example.com', errors },
});
const notFound = failure(404, 'Not Found');
/** It is far below GitHub's 100, so that short lists have several pages. */
const pageSize = 10;

let lastId = 5_000_000_000;
const made = (login, fields) => ({
  id: ++lastId,
  user: { login },
  created_at: new Date(Date.UTC(2026, 0) + (lastId % 1e6) * 1000).toISOString(),
  ...fields,
});

/** What a repository holds. Tests play the reviewer and CI through these methods. */
class Repository {
  /** Pull requests are among them, as on GitHub. */
  issues = [];
  /** By `OWNER:BRANCH`. */
  branches = new Map();
  runs = [];
  workflowRuns = [];
  statuses = [];
  settings = {};

  constructor(name) {
    this.name = name;
  }

  numbered = (number) => this.issues[number - 1];

  push(branch, files, owner = 'author') {
    const label = `${owner}:${branch}`;
    const all = { ...this.branches.get(label)?.files, ...files };
    this.branches.set(label, { sha: hash([label, all]), files: all });
    return this.branches.get(label).sha;
  }

  addIssue({ labels = [], ...fields }, login = 'reviewer') {
    const issue = made(login, {
      number: this.issues.length + 1,
      state: 'open',
      labels: labels.map((name) => ({ name })),
      ...fields,
    });
    return this.issues.push({ issue, comments: [], reviews: [], threads: [] });
  }

  comment(number, body, login = 'reviewer') {
    const comment = made(login, { body });
    this.numbered(number).comments.push(comment);
    return comment;
  }

  /** `comments` are `{ path, line, removed, body }`. */
  review(number, { state, body = '', comments = [] }, login = 'reviewer') {
    const { reviews, threads, pull } = this.numbered(number);
    const { created_at, ...review } = made(login, { state, body });
    reviews.push({ ...review, submitted_at: created_at });
    const { sha, files } = this.branches.get(pull.label);
    for (const { body: words, ...place } of comments) {
      const lineText = files[place.path].split('\n')[place.line - 1];
      const first = made(login, { body: words, pending: state === 'PENDING' });
      threads.push({ id: `PRRT_${first.id}`, ...place, sha, lineText, resolved: false, comments: [first] });
    }
  }

  setStatus(sha, status) {
    this.statuses = [
      ...this.statuses.filter((each) => each.sha !== sha || each.status.context !== status.context),
      { sha, status },
    ];
  }

  /** With a `log`, the run is a job of GitHub Actions. An `expired` one's log is gone. A `workflow` is started for it. */
  addRun(sha, { log, expired, workflow, annotations = [], output, ...fields }) {
    const check_suite_id = ++lastId;
    if (workflow)
      this.workflowRuns.push({ head_sha: sha, check_suite_id, workflow_id: workflow, event: 'pull_request' });
    const app = { slug: log || expired ? 'github-actions' : 'another-app' };
    const run = {
      id: ++lastId,
      head_sha: sha,
      check_suite: { id: check_suite_id },
      status: 'completed',
      app,
      output: { ...output, annotations_count: annotations.length },
      ...fields,
    };
    this.runs.push({ run, log, annotations });
  }

  pullOf({ issue: { id, number, title, body, state, user }, pull: { label, base, draft, merged, isForked } }) {
    const head = { label, ref: label.split(':')[1], sha: this.branches.get(label).sha, repo: { id: isForked ? 2 : 1 } };
    return {
      id,
      number,
      title,
      body,
      state,
      user,
      draft,
      base: { ref: base, repo: { id: 1 } },
      head,
      merged_at: merged ? new Date().toISOString() : null,
    };
  }

  wholePullOf = (entry) => ({
    ...this.pullOf(entry),
    merged: Boolean(entry.pull.merged),
    mergeable: entry.pull.merged ? null : true,
    // The user may bypass the rules, so `blocked` does not stop a merge.
    mergeable_state: entry.pull.blocked ? 'blocked' : 'clean',
  });
}

const found = (entry, answer) => (entry ? answer(entry) : notFound);

/** By the description's ids. A `list` is paged, and `wrap` puts a page into its answer. */
const operations = {
  'repos/get': (repo) => ({ value: { name: repo.name, default_branch: 'main', ...repo.settings } }),
  'issues/get': (repo, { issue_number }) => found(repo.numbered(issue_number), ({ issue }) => ({ value: issue })),
  'issues/list-for-repo': (repo, { state }) => ({
    list: repo.issues
      .map(({ issue }) => issue)
      .filter((issue) => [issue.state, 'all'].includes(state))
      .reverse(),
  }),
  'issues/list-comments': (repo, { issue_number }) =>
    found(repo.numbered(issue_number), ({ comments }) => ({ list: comments })),
  'issues/create-comment': (repo, { issue_number }, { body }) => ({
    status: 201,
    value: repo.comment(issue_number, body, 'author'),
  }),
  'search/issues-and-pull-requests'(repo, { q }) {
    const words = [...q.matchAll(/"([^"]+)"/g)].map(([, word]) => word);
    const has = ({ title, body }, word) => `${title} ${body}`.toLowerCase().split(/\W+/).includes(word);
    const list = repo.issues
      .filter(({ issue, pull }) => !(pull && q.includes('is:issue')) && words.every((word) => has(issue, word)))
      .map(({ issue }) => issue);
    return { list, wrap: (items) => ({ total_count: list.length, items }) };
  },
  'pulls/list': (repo, { head, state }) => ({
    list: repo.issues
      .filter(({ issue, pull }) => pull && pull.label === (head ?? pull.label) && [issue.state, 'all'].includes(state))
      .map((entry) => repo.pullOf(entry))
      .reverse(),
  }),
  'pulls/get': (repo, { pull_number }) =>
    found(repo.numbered(pull_number), (entry) => ({ value: repo.wholePullOf(entry) })),
  'pulls/create'(repo, _, { head, head_repo, base, draft, title, body }) {
    const label = head.includes(':') ? head : `author:${head}`;
    if (!repo.branches.has(label)) return failure(422, 'Validation Failed', [{ field: 'head', code: 'invalid' }]);
    if (repo.issues.some(({ issue, pull }) => pull?.label === label && issue.state === 'open')) {
      return failure(422, 'Validation Failed', [
        { code: 'custom', message: `A pull request already exists for ${label}.` },
      ]);
    }
    const entry = repo.numbered(repo.addIssue({ title, body, pull_request: {} }, 'author'));
    entry.pull = { label, base, draft, isForked: Boolean(head_repo) || !label.startsWith('author:') };
    return { status: 201, value: repo.wholePullOf(entry) };
  },
  'pulls/merge'(repo, { pull_number }, { sha, merge_method }) {
    const { issue, pull } = repo.numbered(pull_number);
    if (pull.draft || issue.state !== 'open') return failure(405, 'Pull Request is not mergeable');
    if (sha && sha !== repo.branches.get(pull.label).sha) return failure(409, 'Head branch was modified.');
    pull.merged = merge_method;
    issue.state = 'closed';
    return { value: { merged: true } };
  },
  'pulls/list-reviews': (repo, { pull_number }) => ({ list: repo.numbered(pull_number).reviews }),
  'pulls/create-reply-for-review-comment': (repo, { pull_number, comment_id }, { body }) =>
    found(
      repo.numbered(pull_number).threads.find(({ comments }) => comments[0].id === comment_id),
      ({ comments }) => {
        comments.push(made('author', { body }));
        return { status: 201, value: comments.at(-1) };
      },
    ),
  'checks/list-for-ref'(repo, { ref }) {
    const list = repo.runs.map(({ run }) => run).filter(({ head_sha }) => head_sha === ref);
    return { list, wrap: (check_runs) => ({ total_count: list.length, check_runs }) };
  },
  'checks/list-annotations': (repo, { check_run_id }) => ({
    list: repo.runs.find(({ run }) => run.id === check_run_id).annotations,
  }),
  'repos/get-combined-status-for-ref': (repo, { ref }) => ({
    list: repo.statuses.filter(({ sha }) => sha === ref).map(({ status }) => status),
    wrap: (statuses) => ({ sha: ref, statuses }),
  }),
  'actions/list-workflow-runs-for-repo'(repo, { head_sha }) {
    const list = repo.workflowRuns.filter((run) => run.head_sha === head_sha);
    return { list, wrap: (workflow_runs) => ({ total_count: list.length, workflow_runs }) };
  },
  'actions/download-job-logs-for-workflow-run': (repo, { job_id }) =>
    found(repo.runs.find(({ run }) => run.id === job_id)?.log, (log) => ({ status: 302, log })),
};

const connection =
  (nodes) =>
  ({ first, after }) => {
    if (!(first >= 1 && first <= 100)) throw new Error('A connection needs a `first` from 1 to 100.');
    const start = Number(after ?? 0);
    const end = start + Math.min(first, pageSize);
    return { nodes: nodes.slice(start, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } };
  };

function threadNodes(repo, { pull, threads }) {
  return threads.map(({ id, path, line, removed, sha, lineText, resolved, comments }) => {
    const isOutdated = !removed && repo.branches.get(pull.label).files[path].split('\n')[line - 1] !== lineText;
    const nodes = comments.map((comment) => ({
      fullDatabaseId: `${comment.id}`,
      author: { __typename: 'User', ...comment.user },
      body: comment.body,
      createdAt: comment.created_at,
      state: comment.pending ? 'PENDING' : 'SUBMITTED',
      diffHunk: `@@ -${line} +${line} @@\n${removed ? '-' : '+'}${lineText}`,
      originalCommit: { oid: sha },
    }));
    return {
      __typename: 'PullRequestReviewThread',
      ...{ id, path, isOutdated, line: isOutdated ? null : line, originalLine: line, isResolved: resolved },
      diffSide: removed ? 'LEFT' : 'RIGHT',
      comments: connection(nodes),
    };
  });
}

async function listening(handler) {
  const server = http.createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/**
 * `edition` is `api.github.com`, or such as `ghes-3.17`. `violations` lists what has broken the description, and must
 * stay empty. `requests` lists all that came, and `downloads` the headers that the host of the logs got.
 */
export async function startGitHub(edition) {
  const described = describedApi(edition);
  const [root, rest] = edition === 'api.github.com' ? ['', ''] : ['/api', '/api/v3'];
  const token = `gho_${hash(edition).slice(0, 36)}`;
  const repositories = new Map();
  const [violations, requests, downloads, logs] = [[], [], [], []];

  const storage = await listening((request, response) => {
    downloads.push(request.headers);
    response.end(logs[request.url.slice(1)]);
  });

  async function answerQuery({ query, variables }) {
    const rootValue = {
      repository({ name }) {
        const repo = repositories.get(name);
        if (!repo) throw new Error(`Could not resolve to a Repository with the name 'author/${name}'.`);
        return {
          pullRequest({ number }) {
            const entry = repo.numbered(number);
            return { headRefOid: repo.pullOf(entry).head.sha, reviewThreads: connection(threadNodes(repo, entry)) };
          },
        };
      },
      node: ({ id }) =>
        [...repositories.values()]
          .flatMap((repo) => repo.issues.flatMap((entry) => threadNodes(repo, entry)))
          .find((thread) => thread.id === id),
    };
    const result = await graphql({ schema: graphSchema, source: query, variableValues: variables, rootValue });
    const broken = result.errors?.find(({ message }) => !message.startsWith('Could not resolve'));
    if (broken) throw broken;
    return { status: 200, body: result };
  }

  function answerRest(request, url, body) {
    if (!url.pathname.startsWith(`${rest}/`)) throw new Error('it lies outside the API');
    const { operation, parameters } = described.judgeRequest(
      request.method,
      url.pathname.slice(rest.length),
      url.searchParams,
      body,
    );
    const repo = repositories.get(parameters.repo ?? /repo:author\/(\S+)/.exec(parameters.q)?.[1]);
    const isKnown = request.headers.authorization === `token ${token}`;
    const outcome = !isKnown
      ? failure(401, 'Bad credentials')
      : repo
        ? operations[operation.operationId](repo, parameters, body)
        : notFound;
    let { status = 200, value, list, wrap = (items) => items, log } = outcome;
    const headers = log ? { location: `${storage.url}/${logs.push(log) - 1}` } : {};
    if (list) {
      const size = Math.min(parameters.per_page, pageSize);
      const end = parameters.page * size;
      value = wrap(list.slice(end - size, end));
      url.searchParams.set('page', parameters.page + 1);
      if (end < list.length) headers.link = `<${url}>; rel="next"`;
    }
    const whole = described.judgeAnswer(operation, status, value);
    if (request.method === 'GET' && status === 200) headers.etag = `W/"${hash([whole, headers])}"`;
    const isUnchanged = headers.etag && headers.etag === request.headers['if-none-match'];
    return isUnchanged ? { status: 304, headers: { etag: headers.etag } } : { status, headers, body: whole };
  }

  const server = await listening(async (request, response) => {
    const url = new URL(request.url, server.url);
    let answer;
    try {
      const sent = await text(request);
      const body = sent ? JSON.parse(sent) : undefined;
      const isQuery = url.pathname === `${root}/graphql` && request.method === 'POST';
      if (isQuery && request.headers.authorization !== `token ${token}`) throw new Error('it lacks the token');
      answer = isQuery ? await answerQuery(body) : answerRest(request, url, body);
    } catch (error) {
      violations.push(`${request.method} ${request.url}: ${error.message}`);
      answer = { status: 400, body: { message: error.message } };
    }
    requests.push({ method: request.method, url: request.url, status: answer.status });
    response.writeHead(answer.status, { 'content-type': 'application/json; charset=utf-8', ...answer.headers });
    response.end(JSON.stringify(answer.body));
  });

  return {
    url: server.url,
    api: { root: server.url + root, rest: server.url + rest },
    ...{ token, violations, requests, downloads },
    /** A new repository of the user `author`. */
    repository() {
      const name = `shop-${repositories.size + 1}`;
      return repositories.set(name, new Repository(name)).get(name);
    },
    close() {
      server.close();
      storage.close();
    },
  };
}
