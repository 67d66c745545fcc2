import { z } from 'zod';
import type { FolderListing, FoundFile, GitMark } from '../files.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

export const filePath = z.string().regex(/^[^\0]+$/);

/** Without a session, the folder is the project's. */
const inFolder = ofSession.partial();
/** These may hold '', which is the folder itself. */
const places = z.array(z.string().regex(/^[^\0]*$/)).max(2000);

export const fileCommands = {
  /** Those of the paths that name a file in the session's folder or, with no session, the project's. */
  'files.existing': command(inFolder.extend({ paths: z.array(filePath).max(500) }))<string[]>(),
  /** A text file or an image of that folder, for a viewer. */
  'file.read': command(inFolder.extend({ path: filePath }))<{
    text: string;
    truncated: boolean;
    /** Secrets in the text have been replaced. */
    redacted?: boolean;
    /** Bytes that are not UTF-8 have been replaced. */
    garbled?: boolean;
    /** A `data:` address, in place of text. */
    image?: string;
  }>(),
  /** The files whose paths best match, for @mentions and quick-open. Those among `recent` come first, in its order. */
  'files.search': command(inFolder.extend({ query: z.string(), recent: places.optional() }))<string[]>(),
  /** The listing of each folder, with its path. One that is gone is left out. */
  'files.list': command(inFolder.extend({ folders: places }))<[string, FolderListing][]>(),
  /**
   * What git says of the files, and how long it took to. An untracked or ignored folder stands for all that is in it.
   * There are no marks outside a repository.
   */
  'files.marks': command(inFolder)<{ marks: [string, GitMark][]; tookMs: number }>(),
  /** A short text that differs once one of these files, or the list of names in one of these folders, has changed. */
  'files.stamp': command(inFolder.extend({ paths: places }))<string>(),
  /** Searches the files' text. A client's next search ends this one, which then says `replaced`. An empty query only does that. */
  'files.grep': command(
    inFolder.extend({
      query: z.string().max(2000),
      matchCase: z.boolean().optional(),
      wholeWord: z.boolean().optional(),
      regex: z.boolean().optional(),
      /** Globs between commas. One that begins with `!` leaves files out. */
      glob: z.string().max(2000).optional(),
    }),
  )<{ files: FoundFile[]; stopped?: 'many' | 'slow' | 'replaced' }>(),
};
