import { z } from 'zod';
import type { Attachment } from '../events/attachments.ts';
import type { IssueHead } from '../forge.ts';
import { command } from './define.ts';
import { ofFolder } from './sessions.ts';

export const issueCommands = {
  /** A few issues whose number or words match or, for no text, the latest open ones. */
  'issues.find': command(ofFolder.extend({ text: z.string().max(200) }))<IssueHead[]>(),
  /** Stores an issue with its comments, for `session.send`. */
  'issue.attach': command(ofFolder.extend({ number: z.int().positive() }))<Attachment>(),
};
