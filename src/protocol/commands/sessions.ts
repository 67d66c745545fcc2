import { z } from 'zod';
import { type Mode, userDecisionSchema } from '../events/approvals.ts';
import { attachmentSchema } from '../events/attachments.ts';
import { deliverySchema, type SessionEvent, sessionConfigSchema } from '../events/events.ts';
import type { StorageReport } from '../storage.ts';
import type { Live } from '../views/live.ts';
import type { SessionState, SessionSummary } from '../views/session-state.ts';
import type { Page } from '../views/transcript-pages.ts';
import { command, hostCommand } from './define.ts';

export const ofSession = z.object({ sessionId: z.string() });
/** A session's folder, which may be a worktree. Without a session, it is the project's own. */
export const ofFolder = z.object({ sessionId: z.string().optional() });
export const text = z.string().regex(/\S/, 'the message is empty');
const title = z.string().regex(/\S/, 'the title is empty').max(200, 'a title has at most 200 characters');

const onlyHere = z.boolean().optional();

export const sessionCommands = {
  /** Fails as sending this first message would, so that no session is made for one that is refused. */
  'message.check': command(z.object({ config: sessionConfigSchema, text: z.string() }))(),
  'session.create': command(z.object({ config: sessionConfigSchema }))<SessionSummary>(),
  /**
   * Returns the session's state and, with `after`, the events stored since that one.
   * Later events are pushed. With `subAgents`, so are the events of its sub-agents.
   */
  'session.subscribe': command(ofSession.extend({ after: z.int().optional(), subAgents: z.boolean().optional() }))<{
    state: SessionState;
    events: SessionEvent[];
    live: Live;
    /** The engine's process id tells its own turns from those of another process. */
    pid: number;
    /** What this client is called in the answers that it gives. */
    name?: string;
    subscription: number;
  }>(),
  /** The steps after the event `after`, else those before the event `before`, else the last ones. */
  'session.page': command(ofSession.extend({ before: z.int().optional(), after: z.int().optional() }))<Page>(),
  /** The beginning of each message that the user has sent, oldest first. */
  'session.messages': command(ofSession)<{ seq: number; text: string; interjected: boolean }[]>(),
  /** Returns the mode in force. A sub-agent takes its mode from the sessions above it. */
  'session.mode': command(ofSession)<Mode>(),
  'session.unsubscribe': command(ofSession)(),
  'session.configure': command(ofSession.extend({ config: sessionConfigSchema }))(),
  /** Lays the link's launch options over a resumed session's configuration. */
  'session.applyOptions': hostCommand(ofSession)(),
  /**
   * Resolves once the message is stored, and starts a turn unless it has `joined` a running one. With an attachment,
   * the text may be empty. With `onlyHere`, it is refused while another process runs the session.
   */
  'session.send': command(
    ofSession
      .extend({
        text: z.string(),
        attachments: z.array(attachmentSchema).max(20).optional(),
        delivery: deliverySchema,
        untyped: z.boolean().optional(),
        onlyHere,
      })
      .refine(({ text, attachments }) => text.trim() || attachments?.length, {
        path: ['text'],
        error: 'the message is empty',
      }),
  )<{ joined: boolean }>(),
  /** Goes on after a failed or interrupted turn, with no new message. */
  'session.continue': command(ofSession)(),
  /**
   * Resolves once the turn has ended. Queued text comes back in `input.removed` events and in the result.
   * If another process runs the turn, that process is asked to stop it, unless `onlyHere` is set.
   */
  'session.interrupt': command(ofSession.extend({ onlyHere }))<{ wasLive: boolean; returned: string[] }>(),
  /** Keeps a queued message from being sent until `input.edit` or `input.remove`. */
  'input.hold': command(ofSession.extend({ inputId: z.string() }))(),
  /** Without `text`, the message keeps its own. */
  'input.edit': command(ofSession.extend({ inputId: z.string(), text: text.optional(), delivery: deliverySchema }))(),
  'input.remove': command(ofSession.extend({ inputId: z.string() }))(),
  'approval.resolve': command(ofSession.extend({ approvalId: z.string(), decision: userDecisionSchema }))(),
  /** A stored image, in base64. */
  'blob.read': command(z.object({ blob: z.string().regex(/^[0-9a-f]{64}$/) }))<string>(),
  /** Lists sessions newest first, each followed by its sub-agents, which `limit` does not count. `before` is an `updatedAt`. */
  'sessions.list': command(
    z.object({ limit: z.int().positive(), before: z.number().optional(), archived: z.boolean().optional() }),
  )<SessionSummary[]>(),
  /** The whole tree to which a session belongs, from its root down. */
  'session.family': command(ofSession)<SessionSummary[]>(),
  'session.rename': command(ofSession.extend({ title }))(),
  /** Has a model name a new session, once. Resolves when that is over, whether or not the title has changed. */
  'session.makeTitle': command(ofSession)(),
  /** Hides or restores a session. Hiding is refused during a turn, and ends the commands that are left running. */
  'session.archive': command(ofSession.extend({ archived: z.boolean() }))(),
  /** Deletes a session of any project, and the data that only it uses. It must be idle, with no task or worktree. */
  'session.delete': command(ofSession)(),
  /** Measures the data of all projects. */
  'storage.measure': command(z.object({}))<StorageReport>(),
  /** Deletes the code index of every project. Each is made again when it is next needed. */
  'storage.clearCodeIndex': command(z.object({}))(),
};
