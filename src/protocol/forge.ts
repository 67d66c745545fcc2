// What a forge says of a repository, in the same shapes for GitHub and Gitea. Every string in them is a stranger's text.

export type ForgeKind = 'github' | 'gitea';

/** The repository that a git remote names. */
export interface ForgeRepository {
  /** The repository's page. */
  url: string;
  host: string;
  owner: string;
  name: string;
  /** The name of that remote. In a fork it is `upstream`. */
  remote: string;
  /** The user's fork, when branches are pushed there and pull requests go here. */
  fork?: { owner: string; name: string; url: string };
}

/** The address of the server's front page. */
export const siteOfRepository = ({ url }: ForgeRepository): string => url.split('/').slice(0, -2).join('/');

/** Hosts that get only a link. */
export type LinkedService = 'GitLab' | 'Bitbucket' | 'Bitbucket Server' | 'Azure DevOps';

/** A Gitea or Forgejo for which a token is stored. */
export interface ForgeAccount {
  url: string;
  login: string;
}

/** Whether Sightline can work with the folder's forge. */
export type ForgeStanding =
  | { state: 'no-remote' }
  /** The host is neither GitHub nor Gitea, as far as is known. It gets a link for a new request. */
  | { state: 'other'; repository: ForgeRepository; service?: LinkedService }
  /** `advice` says how to sign in. */
  | { state: 'signed-out'; repository: ForgeRepository; kind: ForgeKind; advice: string }
  | { state: 'ready'; repository: ForgeRepository; kind: ForgeKind };

/** The page on which the user opens a request by hand or, on an unknown host, the repository's page. */
export function newRequestUrl(standing: ForgeStanding, branch: string, base: string): string | undefined {
  if (standing.state === 'no-remote') return undefined;
  const { url, fork } = standing.repository;
  const inPath = (name: string) => name.split('/').map(encodeURIComponent).join('/');
  const page = (route: string, query: Record<string, string>) =>
    `${fork?.url ?? url}/${route}${new URLSearchParams(query)}`;
  if (standing.state !== 'other') {
    const from = `${fork ? `${fork.owner}:` : ''}${inPath(branch)}`;
    return `${url}/compare/${inPath(base)}...${from}${standing.kind === 'github' ? '?expand=1' : ''}`;
  }
  switch (standing.service) {
    case 'GitLab':
      return page('-/merge_requests/new?', {
        'merge_request[source_branch]': branch,
        'merge_request[target_branch]': base,
      });
    case 'Bitbucket':
      return page('pull-requests/new?', { source: branch, dest: base });
    case 'Bitbucket Server':
      return page('pull-requests?create&', {
        sourceBranch: `refs/heads/${branch}`,
        targetBranch: `refs/heads/${base}`,
      });
    case 'Azure DevOps':
      return page('pullrequestcreate?', { sourceRef: branch, targetRef: base });
    default:
      return url;
  }
}

export interface IssueHead {
  number: number;
  title: string;
  url: string;
  open: boolean;
}

export interface ForgeComment {
  id: string;
  author: string;
  body: string;
  /** In milliseconds since 1970. */
  at: number;
}

export interface Issue extends IssueHead {
  author: string;
  body: string;
  labels: string[];
  comments: ForgeComment[];
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export interface PullRequest {
  number: number;
  title: string;
  url: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  base: string;
  branch: string;
  /** The commit at the tip of its branch. */
  head: string;
  /** Absent while the forge is still working it out. */
  mergeable?: boolean;
  /** The base's rules are not met. GitHub merges it all the same for a user who may bypass them. */
  blocked?: boolean;
}

export interface ForgeCheck {
  id: string;
  name: string;
  status: 'running' | 'passed' | 'failed' | 'skipped';
  description?: string;
  url?: string;
}

/** Comments on one line or, without a path, a review's own words or a comment on the whole pull request. */
export interface ReviewThread {
  id: string;
  path?: string;
  /** Its number in the file at `commit` or, when `removed`, in the old file. */
  line?: number;
  removed?: boolean;
  commit?: string;
  /** The lines of the diff that lead up to it, and its own. */
  hunk?: string;
  resolved: boolean;
  outdated: boolean;
  /** For a review's own words. */
  verdict?: 'approved' | 'changes-requested';
  comments: ForgeComment[];
}
