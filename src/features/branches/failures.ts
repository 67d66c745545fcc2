// Puts git's failures into words that give the cause and the way out.
import { Problem } from '../../protocol/problem.ts';

/** Adds what git and its hooks printed. */
export const failure = (code: string, text: string, said: string): Problem =>
  new Problem(code, said ? `${text}\n\n${said}` : text);

const remoteFaults: [RegExp, string, (remote: string) => string][] = [
  [
    /^Host key verification failed/m,
    'branch.host-key',
    (remote) => `The host key of ${remote} was not accepted. Check it with whoever runs the server.`,
  ],
  [
    /^fatal: (Authentication failed|could not read (Username|Password))|: Permission denied \(|returned error: 40[13]/m,
    'branch.login',
    (remote) => `${remote} did not accept your login. Check your password, token or key, and your rights there.`,
  ],
  [
    /^(fatal: unable to |ssh: ).*(resolve|look up|connect|timed out|unreachable|Recv failure|Empty reply)/im,
    'branch.offline',
    (remote) => `${remote} cannot be reached. Check your connection, and try again.`,
  ],
  [
    /^fatal: .*(does not appear to be a git repository|repository .* not found)|^ERROR: Repository not found/m,
    'branch.no-such-remote',
    (remote) => `There is no repository at the address of ${remote}, or you may not see it. Check git remote -v.`,
  ],
];

/** Why the remote could not be talked to, if that is what went wrong. */
export function remoteFailure(remote: string, said: string): Problem | undefined {
  const [, code, words] = remoteFaults.find(([pattern]) => pattern.test(said)) ?? [];
  return code && words ? failure(code, words(remote), said) : undefined;
}

export const noRemote = (): Problem =>
  new Problem('branch.no-remote', 'This repository has no remote. Add one with git remote add origin ADDRESS.');

export const detached = (): Problem =>
  new Problem('branch.detached', 'No branch is checked out (detached HEAD). Create a branch here, or switch to one.');
