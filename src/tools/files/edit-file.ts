// What edit and apply_patch share: matching a request against a text file or a notebook, read or unread.

import { prompt } from '../../platform/prompt-files.ts';
import { match } from '../../workspace/edits/analysis.ts';
import type { FileText } from '../../workspace/edits/file-text.ts';
import type { Edited } from '../../workspace/edits/replace.ts';
import { type EditRequest, linesOf } from '../../workspace/edits/request.ts';
import { isNotebook } from '../../workspace/notebooks/cells.ts';
import type { ToolContext } from '../tool.ts';
import { type Change, unseenError } from './changes.ts';
import { fileError, type Place } from './locate.ts';
import { type Revision, revise } from './revise.ts';

export async function editFile(
  { place, unseen }: Pick<Change, 'place' | 'unseen'>,
  file: FileText,
  request: EditRequest,
  context: ToolContext,
): Promise<Revision & { places: number }> {
  // Even reporting whether a text was found would reveal the content of a file that may not be read.
  if (unseen && !context.readable()(place.real)) throw unseenError(place, context);
  const { result, cells } = await attempt(place, file, request, context);
  // A refusal would quote the file, and the policy has not judged this call yet.
  if (unseen && ('refused' in result || !isCertain(request, result))) throw unseenError(place, context, true);
  if ('old' in request && (request.old === request.added || ('text' in result && result.text === file.text))) {
    throw fileError('no-change', { ...place });
  }
  const added = 'old' in request ? request.added : linesOf(request.chunks, '+');
  const words = prompt('files/repair', 'old' in request ? 'replacement' : 'patch', { ...request });
  const repairable = !unseen && cells === undefined;
  const revision = await revise(place, file, { result, added, searched: cells, request: repairable && words }, context);
  return { ...revision, places: 'places' in result ? result.places : 1 };
}

async function attempt(place: Place, { text }: FileText, request: EditRequest, { settings }: ToolContext) {
  const notebook = isNotebook(place.real) && (await match('editCells', text, request, settings.exactEdits));
  const result =
    notebook === false ? await match('applyRequest', text, request, settings.exactEdits) : notebook?.result;
  if (!result) throw fileError('too-slow', { ...place });
  if (typeof result === 'string') throw fileError(`notebook-${result}`, { ...place });
  return { result, cells: notebook ? notebook.searched : undefined };
}

/** Whether the quoted text itself proves the place. Line endings do not count, since `read` never shows them. */
function isCertain(request: EditRequest, { loose, places }: Edited): boolean {
  const exact = loose.every(({ tolerances }) => tolerances.every((tolerance) => tolerance === 'line endings'));
  return exact && ('old' in request ? places === 1 : request.chunks.every((chunk) => linesOf([chunk], ' -').trim()));
}
