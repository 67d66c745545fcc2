import { z } from 'zod';
import type { Attachment } from '../events/attachments.ts';
import type { PullRequest } from '../forge.ts';
import type { BranchPull, MergePreview, PullRequestDraft } from '../pull-requests.ts';
import { command } from './define.ts';
import { ofFolder } from './sessions.ts';

/** The number guards against a branch that has been switched since the user looked. */
const ofPull = ofFolder.extend({ number: z.int() });
/** GitHub takes no longer text. */
const text = z.string().max(65_000);

/** Each works on the current branch of the session's folder or, with no session, of the project's. */
export const pullRequestCommands = {
  /** What is known, with no use of the network. */
  'pull.read': command(ofFolder)<BranchPull>(),
  /** Reads the forge, so that `pull.read` has its latest word. Every client then gets the push `pulls`. */
  'pull.refresh': command(ofFolder)(),
  /** The latest pull request of each session that has one, with no use of the network. */
  'pull.ofSessions': command(z.object({}))<Record<string, Pick<PullRequest, 'number' | 'state'>>>(),
  'pull.draft': command(ofFolder.extend({ base: z.string().optional() }))<PullRequestDraft>(),
  /** Pushes first if it must. If the branch has an open pull request already, that is left as it is. */
  'pull.open': command(
    ofFolder.extend({
      /** As in the draft that the user has seen. */
      to: z.string(),
      branch: z.string(),
      head: z.string(),
      base: z.string().min(1),
      title: z.string().trim().min(1).max(250),
      body: text,
      draft: z.boolean(),
    }),
  )<{ pull: PullRequest; existed: boolean }>(),
  /** Makes the message that hands a check's log or these threads to the agent. It sends nothing. */
  'pull.handOver': command(
    ofPull.extend({
      what: z.union([z.object({ checkId: z.string() }), z.object({ threadIds: z.array(z.string()).min(1) })]),
    }),
  )<{ text: string; attachments: Attachment[] }>(),
  /** What the agent's last answer says of this line, made fit for publishing. */
  'pull.draftReply': command(
    z.object({ sessionId: z.string(), path: z.string().optional(), line: z.int().optional() }),
  )<string>(),
  'pull.reply': command(ofPull.extend({ threadId: z.string(), body: text.trim().min(1) }))(),
  /** `seen` is the head that the user has been shown. */
  'pull.previewMerge': command(ofPull.extend({ seen: z.string() }))<MergePreview>(),
  /** It is refused if the head or the base has changed, or if there is a caution beyond those that the user has seen. */
  'pull.merge': command(
    ofPull.extend({
      head: z.string(),
      base: z.string(),
      method: z.enum(['merge', 'squash', 'rebase']),
      cautions: z.array(z.string()),
    }),
  )(),
};
