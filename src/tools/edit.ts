import { z } from 'zod';
import { match } from '../workspace/analysis.ts';
import { prompt } from '../workspace/prompt-files.ts';
import { bytesOf, knownBytes, prepareChanges, textOf } from './files/changes.ts';
import { fileError, locate, notFound } from './files/locate.ts';
import { revise } from './files/revise.ts';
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
  async prepare({ path, old_string: old, new_string: added, replace_all: all }, context) {
    const place = locate(path, context);
    const before = await knownBytes(place, context);
    const file = before && textOf(place, before);
    if (old === '') {
      if (file?.text) throw fileError('nothing-to-replace', { ...place });
      return prepareChanges([{ place, before, after: bytesOf(place, file, added) }], context);
    }
    if (!file) throw await notFound(place, context);

    const result = await match('replaceText', file.text, old, added, { all, exactOnly: context.settings.exactEdits });
    if (!result) throw fileError('too-slow', { ...place });
    if (old === added || ('text' in result && result.text === file.text)) throw fileError('no-change', { ...place });
    const request = prompt('files/repair', 'replacement', { old, added });
    const revision = await revise(place, file, { result, added, request }, context);
    const count = 'places' in result && result.places > 1 && prompt('tools/edit', 'replaced', { ...result });
    const note = [count, revision.note].filter(Boolean).join('\n');
    return prepareChanges([{ place, before, ...revision, note }], context);
  },
});
