// The preview's commands. Those of the window's browser are a host's, so that no page can answer or judge for it.
import { z } from 'zod';
import {
  type BlockedOrigin,
  type OriginVerdict,
  type OwnServer,
  pageFaultSchema,
  pageReportSchema,
} from '../preview.ts';
import { command, hostCommand } from './define.ts';

/** Without a session, this is the page that the user has opened before their first message. */
const ofPage = z.object({ sessionId: z.string().optional() });

export const previewCommands = {
  /** From now until its link closes, this client gets the push `browser`. It offers again after `resync`. */
  'preview.offer': hostCommand(z.object({}))(),
  'preview.answer': hostCommand(
    z.object({ id: z.string(), report: pageReportSchema.optional(), fault: pageFaultSchema.optional() }),
  )(),
  /**
   * The window asks this before every request of a page, whoever opened it: navigations, redirects, subresources and
   * WebSockets. During an action the answer may wait for the user. If the call fails, the request is refused.
   */
  'preview.judge': hostCommand(ofPage.extend({ url: z.string() }))<OriginVerdict>(),
  /** The window has given this session the page that had none. */
  'preview.adopt': hostCommand(z.object({ sessionId: z.string() }))(),

  /** The session's own come first, then the newest. The push `terminals` tells of all but those of the user's shells. */
  'preview.servers': command(ofPage)<OwnServer[]>(),
  /** What the page has been refused. The topic `preview` says when to read this again. */
  'preview.blocked': command(ofPage)<BlockedOrigin[]>(),
  /** Lets this page reach a blocked origin until the project closes. The pane then loads the page again. */
  'preview.allow': command(ofPage.extend({ origin: z.string() }))(),
};
