import { z } from 'zod';
import { bytesOf, knownBytes, prepareChanges } from './files/changes.ts';
import { locate } from './files/locate.ts';
import { defineTool } from './tool.ts';

export const writeTool = defineTool({
  name: 'write',
  schema: z.object({ path: z.string(), content: z.string() }),
  access: 'write',
  subject: ({ path }) => path ?? '',
  async prepare({ path, content }, context) {
    const place = locate(path, context);
    const before = await knownBytes(place, context);
    return prepareChanges([{ place, before, after: bytesOf(place, undefined, content) }], context);
  },
});
