import { z } from 'zod';
import type { ForgeAccount, ForgeStanding } from '../forge.ts';
import { command } from './define.ts';
import { ofFolder } from './sessions.ts';

/** After a change of the accounts, the topic `forge` is stale. */
export const forgeCommands = {
  /** It asks git and `gh`, and makes no request. */
  'forge.standing': command(ofFolder)<ForgeStanding>(),
  'forge.accounts': command(z.object({}))<ForgeAccount[]>(),
  /** Checks a token at a Gitea or Forgejo, and stores it. */
  'forge.signIn': command(
    ofFolder.extend({
      url: z.string().trim().min(1),
      token: z.string(),
      /** The user agrees to an address without TLS. */
      plainHttp: z.boolean().optional(),
      /** The user says that this server is the one behind the folder's remote. */
      forFolder: z.boolean().optional(),
    }),
  )<ForgeAccount>(),
  'forge.signOut': command(z.object({ url: z.string() }))(),
};
