import { z } from 'zod';
import { expectSeen, openChange, prepareChanges } from './files/changes.ts';
import { rewritten } from './files/edit-file.ts';
import { fileError, locate } from './files/locate.ts';
import { defineTool } from './tool.ts';

export const writeTool = defineTool({
  name: 'write',
  schema: z.object({ path: z.string(), content: z.string() }),
  access: 'write',
  async prepare({ path, content }, context) {
    const place = locate(path, context);
    if (/[\\/]$/.test(path)) throw fileError('is-a-folder', { path });
    const { before } = expectSeen(await openChange(place, context), context);
    return prepareChanges([{ place, before, ...(await rewritten(place, before, content, context)) }], context);
  },
});
