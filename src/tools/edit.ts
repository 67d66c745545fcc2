import { z } from 'zod';
import { bytesOf, knownBytes, prepareChanges, textOf } from './files/changes.ts';
import { fileError, locate, notFound } from './files/locate.ts';
import { defineTool } from './tool.ts';

export const editTool = defineTool({
  name: 'edit',
  schema: z.object({
    path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  access: 'write',
  subject: ({ path }) => path ?? '',
  async prepare({ path, old_string, new_string, replace_all }, context) {
    const place = locate(path, context);
    const before = await knownBytes(place, context);
    if (!before) throw await notFound(place, context);
    const file = textOf(place, before);
    const pieces = file.text.split(old_string);
    if (!old_string || pieces.length === 1 || (pieces.length > 2 && !replace_all))
      throw fileError('no-match', { ...place });
    return prepareChanges([{ place, before, after: bytesOf(place, file, pieces.join(new_string)) }], context);
  },
});
