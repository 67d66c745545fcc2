// Gathers the facts from which a pull request is drafted.
import path from 'node:path';
import type { Session } from '../../agent/session/session.ts';
import { isCode } from '../../audit/files/file-history.ts';
import { fromNulList, line } from '../../platform/git.ts';
import { statsOf } from '../../platform/paths.ts';
import type { LastCheck } from '../../protocol/audit.ts';
import { isForgeText } from '../../protocol/events/attachments.ts';
import { answerOf } from '../../protocol/events/conversation.ts';
import { Problem } from '../../protocol/problem.ts';
import type { PullRequestDraft } from '../../protocol/pull-requests.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import type { Project } from '../projects/project.ts';
import { draftWords, type SessionFacts } from './draft-words.ts';
import { KnownPulls } from './known-pulls.ts';
import { type LocalBranch, uncommittedIn } from './local-branch.ts';
import { publishable } from './publishing.ts';
import { targetOf } from './reading.ts';

/** In events, how far back a session's receipts are read. */
const recentEvents = 5000;
const longestTemplate = 20_000;
const templateFolders = ['.github/', '.gitea/', '.forgejo/', '', 'docs/'];

/** The receipts of the work that no earlier pull request of this session has merged. `since` is the time of the last merge. */
export async function unmergedTurns(project: Project, { log, auditor }: Session) {
  const merged = new KnownPulls(project).all().filter(({ sessions }) => sessions.includes(log.id));
  const since = Math.max(0, ...merged.map(({ mergedAt = 0 }) => mergedAt));
  const turns = await auditor.read({ from: Math.max(1, log.state.seq - recentEvents) });
  return { since, turns: turns.filter(({ startedAt }) => startedAt >= since) };
}

/** When each file of code that the branch changes was last written. A receipt knows only what the agent wrote. */
async function writeTimes({ repository, workdir, state, removed }: LocalBranch, base: string) {
  if (removed) return [];
  const log = ['log', '-z', '--format=', '--name-only', '--no-renames', '--no-show-signature'];
  const files = new Set(fromNulList(await repository.git([...log, `${base}..${state.head}`, '--'])));
  return [...files].filter(isCode).map((name) => {
    const file = path.join(repository.top, name);
    return { file: path.relative(workdir.root, file).replaceAll(path.sep, '/'), at: statsOf(file)?.mtimeMs ?? 0 };
  });
}

async function factsOf(branch: LocalBranch, session: Session, base: string): Promise<SessionFacts> {
  const { reader, folds, state } = session.log;
  const { since, turns } = await unmergedTurns(branch.project, session);
  const written = await writeTimes(branch, base);
  const withLaterWrites = (check: LastCheck): LastCheck => {
    const ranAt = reader.at(check.seq)?.at ?? 0;
    const later = written.flatMap(({ file, at }) => (Math.floor(at) > ranAt ? file : []));
    return { ...check, changedSince: [...new Set([...check.changedSince, ...later])] };
  };
  const { revisions, firstRequest } = await folds.preserved.load();
  // A summary also tells of the work that has been merged, and one that code wrote only lists calls.
  const summary = since > 0 || revisions.at(-1)?.author === 'code' ? undefined : revisions.at(-1);
  const untold = turns.filter(
    ({ from, files, answer }) => from > (summary?.through ?? 0) && files.length > 0 && answer,
  );
  const [main] = untold.sort((a, b) => b.files.length - a.files.length);
  const reply = main?.answer ? reader.at(main.answer) : undefined;
  // Until a model or the user names a session, its title is the beginning of its first message.
  const isNamed =
    since === 0 && !firstRequest?.text.replace(/\s+/g, ' ').trim().startsWith(state.title.replace(/…$/, ''));
  const attached = [...reader.branch({ types: ['user.message'] })]
    .flat()
    .flatMap(({ at, attachments = [] }) => (at >= since ? attachments.filter(isForgeText) : []));
  return {
    title: isNamed ? state.title : '',
    summary: summary?.text,
    answer: reply?.type === 'model.replied' ? answerOf(reply.parts) : undefined,
    turns: turns.map((turn) => ({ ...turn, lastChecks: turn.lastChecks.map(withLaterWrites) })),
    issues: [...new Set(attached.flatMap(({ name }) => Number(/^Issue #(\d+)$/.exec(name)?.[1]) || []))],
  };
}

/** It is read from a commit, where no link can lead out of the repository. */
async function templateAt({ git }: Repository, commit: string): Promise<string | undefined> {
  const entries = fromNulList(await git(['ls-tree', '-z', commit, '--', ...templateFolders.map((one) => one || '.')]));
  for (const folder of templateFolders) {
    const entry = entries.find(
      (one) => /^100\d+ .*\t(.*)pull_request_template(\.md|\.txt)?$/i.exec(one)?.[1] === folder,
    );
    const id = entry?.split(/\s/)[2];
    if (id) return (await line(git(['cat-file', 'blob', id]))).slice(0, longestTemplate).toWellFormed();
  }
}

async function basesOf(branch: LocalBranch) {
  const { url: to, remote, fork } = await targetOf(branch);
  const place = `refs/remotes/${remote}/`;
  const refs = await line(
    branch.repository.git(['for-each-ref', '--sort=-committerdate', '--format=%(refname)', place]),
  );
  const names = refs.split('\n').map((ref) => ref.slice(place.length));
  const isBase = (other: string) => other && other !== 'HEAD' && (other !== branch.name || fork);
  return { to, place, bases: names.filter(isBase) };
}

export async function draftOf(branch: LocalBranch, chosen?: string): Promise<PullRequestDraft> {
  const { project, session, workdir, repository, state, name } = branch;
  if (!state.head) throw new Problem('pull.empty', `${name} has no commit yet. Commit something first.`);
  const { to, place, bases } = await basesOf(branch);
  const base = [chosen, state.defaultBranch, ...bases].find((one) => one && bases.includes(one));
  if (!base) throw new Problem('pull.no-base', 'No other branch of the remote is known here. Fetch, and try again.');
  const log = ['log', '-z', '--reverse', '--no-merges', '--no-show-signature', '--format=%s%n%b'];
  const commits = fromNulList(await repository.git([...log, `${place}${base}..${state.head}`, '--'])).map((message) => {
    const [subject = '', ...body] = message.split('\n');
    return { subject, body: body.join('\n') };
  });
  const uncommitted = await uncommittedIn(branch);
  const { title, body } = draftWords({
    branch: name,
    commits,
    hasUncommitted: uncommitted.length > 0,
    template: await templateAt(repository, place + base),
    session: session && (await factsOf(branch, session, place + base)),
  });
  const clean = await publishable(workdir, project.root);
  const mustPush = !state.published || state.ahead > 0;
  const facts = { to, branch: name, head: state.head, base, bases, commits: commits.length, mustPush, uncommitted };
  return { ...facts, title: clean(title), body: clean(body) };
}
