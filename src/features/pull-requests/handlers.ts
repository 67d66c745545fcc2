import { Mutex } from 'async-mutex';
import type { pullRequestCommands } from '../../protocol/commands/pull-requests.ts';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import { pushBranch } from '../branches/push.ts';
import type { Caller, Handlers } from '../caller.ts';
import type { Forge } from '../forges/forge.ts';
import type { Project } from '../projects/project.ts';
import { draftOf, unmergedTurns } from './draft.ts';
import { standingWarnings } from './draft-words.ts';
import { handOverCheck, handOverThreads, replyFrom } from './hand-over.ts';
import { hasText, KnownPulls } from './known-pulls.ts';
import { expectBranch, findBranch, type LocalBranch } from './local-branch.ts';
import { cautionsOf, obstacleOf } from './merging.ts';
import { expectNoSecret, publishable } from './publishing.ts';
import { claim, expectNumber, forgeOf, isSameText, refresh, targetOf, viewOf } from './reading.ts';

/** Without this, a reply would be dropped whenever someone else had just written the same words. */
const triedReplies = new Set<string>();
const writers = new WeakMap<Project, Mutex>();

/** Tells every client once the work has ended, since even work that fails may have read something new. */
async function onForge<Result>(
  { project, broadcast }: Caller,
  sessionId: string | undefined,
  work: (branch: LocalBranch, forge: Forge) => Promise<Result>,
): Promise<Result> {
  const branch = await expectBranch(project, sessionId);
  return work(branch, await forgeOf(branch)).finally(() => broadcast({ channel: 'pulls' }));
}

/** Writes go one at a time, so that a second press finds what the first has done. */
const writing: typeof onForge = (caller, sessionId, work) => {
  const writer = writers.get(caller.project) ?? new Mutex();
  writers.set(caller.project, writer);
  return writer.runExclusive(() => onForge(caller, sessionId, work));
};

/** The forge has done it whether or not the session can be written to. */
const tell = ({ session }: LocalBranch, text: string) =>
  ifPossible(() => session?.log.append({ type: 'notice', level: 'info', text }));

async function judgeMerge(branch: LocalBranch, forge: Forge, number: number) {
  const view = await viewOf(branch, expectNumber(await refresh(branch, forge), number));
  const { turns = [] } = branch.session ? await unmergedTurns(branch.project, branch.session) : {};
  const cautions = cautionsOf(view, standingWarnings(turns));
  if (branch.session?.log.state.turn) cautions.push('The agent is still at work.');
  return { pull: view.pull, cautions, obstacle: obstacleOf(view) };
}

export const pullRequestHandlers: Handlers<typeof pullRequestCommands> = {
  async 'pull.read'({ sessionId }, { project }) {
    const branch = await findBranch(project, sessionId);
    if (!branch) return {};
    const known = new KnownPulls(project).ofBranch(branch.name);
    const isDefault = branch.name === branch.state.defaultBranch;
    // An old pull request from the default branch has nothing to do with today's work on it.
    const isShown = known?.pull.state === 'open' ? hasText(known) : !isDefault;
    const view = known && isShown ? await viewOf(branch, known) : undefined;
    const { name, state, removed, repository } = branch;
    const pushed = await repository.resolve(`refs/remotes/${state.remote}/${name}`);
    return { branch: name, defaultBranch: state.defaultBranch, removed, pushed, view };
  },

  'pull.refresh': ({ sessionId }, caller) =>
    onForge(caller, sessionId, async (branch, forge) => void (await refresh(branch, forge))),

  'pull.ofSessions': (_, { project }) =>
    Object.fromEntries(
      new KnownPulls(project)
        .all()
        .sort((a, b) => a.pull.number - b.pull.number)
        .flatMap(({ sessions, pull: { number, state } }) => sessions.map((id) => [id, { number, state }])),
    ),

  'pull.draft': async ({ sessionId, base }, { project }) => draftOf(await expectBranch(project, sessionId), base),

  'pull.open': ({ sessionId, to, head, ...request }, caller) =>
    writing(caller, sessionId, async (branch, forge) => {
      const { name, state, workdir } = branch;
      if (name !== request.branch)
        throw new Problem('pull.other', `The folder is on ${name} now, and this draft is for ${request.branch}.`);
      if ((await targetOf(branch)).url !== to)
        throw new Problem('pull.stale', 'Nothing was posted, since the remotes have changed. See where it goes now.');
      const existing = await refresh(branch, forge);
      if (existing?.pull.state === 'open') return { pull: claim(branch, existing.pull).pull, existed: true };
      if (branch.removed)
        throw new Problem('worktree.removed', 'This worktree has been removed. Send a message first.');
      if (state.head !== head)
        throw new Problem('pull.stale', `Nothing was posted, since ${name} has other commits now. Look at it again.`);
      await expectNoSecret(workdir, `${request.title}\n${request.body}`);
      if (!state.published || state.ahead > 0) await pushBranch(caller, { sessionId });
      const pull = await forge.open(request);
      claim(branch, pull, { readAt: Date.now() });
      tell(branch, `You opened pull request ${pull.number}.`);
      return { pull, existed: false };
    }),

  async 'pull.handOver'({ sessionId, number, what }, { project }) {
    const branch = await expectBranch(project, sessionId);
    // The agent gets the comments that the user has seen, so they are not read afresh.
    const known = expectNumber(new KnownPulls(project).ofBranch(branch.name), number);
    return 'checkId' in what
      ? handOverCheck(branch, known, what.checkId)
      : handOverThreads(branch, known, what.threadIds);
  },

  async 'pull.draftReply'({ sessionId, path, line }, { project }) {
    const { log, workdir } = project.session(sessionId);
    return (await publishable(workdir, project.root))(replyFrom(log.state.answer, path, line));
  },

  'pull.reply': ({ sessionId, number, threadId, body }, caller) =>
    writing(caller, sessionId, async (branch, forge) => {
      await expectNoSecret(branch.workdir, body);
      const { pull, threads } = expectNumber(await refresh(branch, forge), number);
      const thread = threads.find(({ id }) => id === threadId);
      if (!thread) throw new Problem('pull.thread-gone', 'That comment is gone, or the pull request has ended.');
      // An earlier try may have arrived although its answer did not.
      const last = (thread.path ? thread : threads.findLast(({ path }) => !path))?.comments.at(-1);
      const attempt = JSON.stringify([pull.url, threadId, body]);
      const hasArrived = triedReplies.has(attempt) && last !== thread.comments[0] && isSameText(last?.body, body);
      triedReplies.add(attempt);
      if (!hasArrived) await forge.reply(pull, thread, body);
      new KnownPulls(branch.project).update(pull, ({ replies }) => ({ replies: [...replies, { threadId, body }] }));
    }),

  'pull.previewMerge': ({ sessionId, number, seen }, caller) =>
    onForge(caller, sessionId, async (branch, forge) => {
      const [verdict, { mergeMethods }] = await Promise.all([judgeMerge(branch, forge, number), forge.describe()]);
      if (verdict.pull.head !== seen) verdict.cautions.unshift('Its branch has moved since it was last shown to you.');
      const noMethod = mergeMethods.length === 0 ? 'The repository allows no way of merging from here.' : undefined;
      return { ...verdict, methods: mergeMethods, obstacle: verdict.obstacle ?? noMethod };
    }),

  'pull.merge': ({ sessionId, number, head, base, method, cautions: seen }, caller) =>
    writing(caller, sessionId, async (branch, forge) => {
      const { pull, cautions, obstacle } = await judgeMerge(branch, forge, number);
      if (pull.state === 'merged' && pull.head === head) return;
      const refusal = (code: string, why: string) => new Problem(code, `Nothing was merged. ${why}`);
      if (obstacle) throw refusal('pull.unmergeable', obstacle);
      if (pull.head !== head) throw refusal('pull.stale', 'The branch has moved since you looked. Look at it again.');
      if (pull.base !== base) throw refusal('pull.stale', `It goes into ${pull.base} now. Look at it again.`);
      const news = cautions.filter((caution) => !seen.includes(caution));
      if (news.length > 0) throw refusal('pull.stale', `This is new since you looked: ${news.join(' ')}`);
      await forge.merge(pull, method);
      claim(branch, pull, { pull: { ...pull, state: 'merged' }, checks: [], threads: [], readAt: Date.now() });
      tell(branch, `You merged pull request ${number}.`);
    }),
};
