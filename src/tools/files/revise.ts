import { prompt } from '../../platform/prompt-files.ts';
import { decodeText, type FileText } from '../../workspace/edits/file-text.ts';
import type { Refusal } from '../../workspace/edits/matcher.ts';
import { findPlaceholder } from '../../workspace/edits/placeholder.ts';
import type { Edited } from '../../workspace/edits/replace.ts';
import { withEndingsOf } from '../../workspace/edits/splice.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import { bytesOf, type Change } from './changes.ts';
import { fileError, type Place } from './locate.ts';
import { explainRefusal } from './refusals.ts';
import { repairEdit } from './repair.ts';

export type Revision = Pick<Change, 'after' | 'note' | 'remark' | 'review'>;

interface Attempt {
  result: Edited | Refusal;
  /** The text that the model wants written. */
  added: string;
  /** The whole call, in words that a repair model can follow. False when none may be asked. */
  request: string | false;
  /** The text that was matched against, when that is not the file's own. */
  searched?: string;
}

export async function revise(
  place: Place,
  file: FileText,
  { result, added, request, searched = file.text }: Attempt,
  context: ToolContext,
): Promise<Revision> {
  const placeholder = findPlaceholder(searched, added);
  if (!('refused' in result) && !placeholder) {
    return { after: bytesOf(place, file, result.text), ...disclosure(place, result) };
  }
  const refusal = 'refused' in result ? result : undefined;
  const error = refusal
    ? await explainRefusal(place, searched, refusal, context.settings.exactEdits)
    : fileError('placeholder', { ...place, placeholder });
  // Which of several places was meant is known only to the model that asked.
  const model = refusal?.refused === 'ambiguous' ? undefined : context.settings.repairModel;
  if (!model || !request) throw error;
  const repair = await repairEdit(model, file.text, { path: place.path, request, old: refusal?.old }, context);
  if ('failure' in repair) throw new ToolError(`${error.message}\n${repair.failure}`, error.outcome);
  return {
    after: bytesOf(place, file, repair.text),
    note: prompt('files/repair', 'repaired', { ...place, replacements: repair.replacements }),
    remark: `Repaired by ${model}.`,
    review: `The edit could not be applied as written, and ${model} repaired it.`,
  };
}

/** A whole new text for a file, which keeps its encoding, its byte-order mark and its line endings. */
export async function rewritten(
  place: Place,
  before: Uint8Array | undefined,
  content: string,
  context: ToolContext,
): Promise<Revision> {
  const file = before && decodeText(before);
  if (!file) return { after: bytesOf(place, undefined, content) };
  const text = withEndingsOf(file.text, file.bom ? content.replace(/^\ufeff/, '') : content);
  const request = prompt('files/repair', 'rewrite', { content });
  return revise(place, file, { result: { text, loose: [], places: 1 }, added: content, request }, context);
}

function disclosure(place: Place, { loose }: Edited): Pick<Change, 'note' | 'remark'> {
  if (loose.length === 0) return {};
  const tolerances = new Set(loose.flatMap((match) => match.tolerances));
  const differences = new Intl.ListFormat('en').format(tolerances);
  const lines = loose.slice(0, 10).map(({ line }) => line + 1);
  const values = { ...place, differences, lines: lines.join(', '), reindented: tolerances.has('indentation') };
  return { note: prompt('files/results', 'loose', values), remark: `Matched loosely, ignoring ${differences}.` };
}
