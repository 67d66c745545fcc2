import { z } from 'zod';
import type { LanguageServerState } from '../language-servers.ts';
import { command } from './define.ts';
import { ofFolder, ofSession } from './sessions.ts';

export const languageServerCommands = {
  'languageServers.list': command(ofFolder)<LanguageServerState[]>(),
  /** Ends the folder's servers and forgets their crashes. Each starts again when it is needed. */
  'languageServers.restart': command(ofFolder)(),
  /** Sends the new errors of the turn that begins at the event `from` as a message, which steers a turn or starts one. */
  'errors.tell': command(ofSession.extend({ from: z.int() }))(),
};
