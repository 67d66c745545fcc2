import { z } from 'zod';
import type { Extension, SlashCommand } from '../events/extensions.ts';
import { command } from './define.ts';
import type { TrustState } from './permissions.ts';
import { ofSession } from './sessions.ts';

export const extensionCommands = {
  /** Read afresh. With a session, the instruction files of the folders in which it has worked are included. */
  'extensions.list': command(ofSession.partial())<{ extensions: Extension[]; trust: TrustState }>(),
  'extensions.switch': command(z.object({ id: z.string(), on: z.boolean() }))(),
  /** The commands and skills that a message can begin with. `session.send` expands them. */
  'extensions.commands': command(z.object({}))<SlashCommand[]>(),
};
