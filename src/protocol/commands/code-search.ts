import { z } from 'zod';
import type { CodeSearch, IndexStatus } from '../code-index.ts';
import { longestQuery } from '../search.ts';
import { command } from './define.ts';
import { ofFolder } from './sessions.ts';

export const mostCodeHits = 100;

export const codeSearchCommands = {
  /** Starts indexing if need be, and downloads nothing. While the status is `working`, asking again finds more. */
  'code.search': command(
    ofFolder.extend({ query: z.string().trim().min(1).max(longestQuery), limit: z.int().min(1).max(mostCodeHits) }),
  )<CodeSearch>(),
  /** Starts no indexing. */
  'code.status': command(ofFolder)<IndexStatus>(),
  /** Brings the whole index up to date, and pushes `indexing` meanwhile. `afresh` first erases this folder's part. */
  'code.build': command(ofFolder.extend({ afresh: z.boolean().optional() }))<IndexStatus>(),
};
