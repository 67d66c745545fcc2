import { z } from 'zod';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

export const filePath = z.string().regex(/^[^\0]+$/);

export const fileCommands = {
  /** Those of the paths that name a file in the session's folder or, with no session, the project's. */
  'files.existing': command(ofSession.partial().extend({ paths: z.array(filePath).max(500) }))<string[]>(),
  /** A text file or an image of that folder, for a viewer. */
  'file.read': command(ofSession.partial().extend({ path: filePath }))<{
    text: string;
    truncated: boolean;
    /** Secrets in the text have been replaced. */
    redacted?: boolean;
    /** Bytes that are not UTF-8 have been replaced. */
    garbled?: boolean;
    /** A `data:` address, in place of text. */
    image?: string;
  }>(),
  /** The project's files that best match, for @mentions. */
  'files.search': command(z.object({ query: z.string() }))<string[]>(),
};
