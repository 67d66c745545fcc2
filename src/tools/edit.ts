import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { bytesOf, expectSeen, openChange, prepareChanges, textOf } from './files/changes.ts';
import { editFile } from './files/edit-file.ts';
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
  async prepare({ path, old_string: old, new_string: added, replace_all: all }, context) {
    const place = locate(path, context);
    const change = await openChange(place, context);
    const file = change.before && textOf(place, change.before);
    if (old === '') {
      expectSeen(change, context);
      if (file?.text) throw fileError('nothing-to-replace', { ...place });
      return prepareChanges([{ ...change, after: bytesOf(place, file, added) }], context);
    }
    if (!file) throw await notFound(place, context);

    const { places, ...revision } = await editFile(change, file, { old, added, all }, context);
    const note = [places > 1 && prompt('tools/edit', 'replaced', { places }), revision.note].filter(Boolean).join('\n');
    return prepareChanges([{ ...change, ...revision, note }], context);
  },
});
