// Works out the new content of a text file or a notebook, for edit, write and apply_patch.
import { prompt } from '../../platform/prompt-files.ts';
import { match } from '../../workspace/edits/analysis.ts';
import { decodeText, type FileText } from '../../workspace/edits/file-text.ts';
import { splitLines } from '../../workspace/edits/lines.ts';
import type { Refusal } from '../../workspace/edits/matcher.ts';
import { findPlaceholder } from '../../workspace/edits/placeholder.ts';
import type { Edited } from '../../workspace/edits/replace.ts';
import { type EditRequest, linesOf } from '../../workspace/edits/request.ts';
import { withEndingsOf } from '../../workspace/edits/splice.ts';
import { toPlain } from '../../workspace/edits/typography.ts';
import { isNotebook } from '../../workspace/notebooks/cells.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import { bytesOf, type Change, unseenError } from './changes.ts';
import { fileError, type Place } from './locate.ts';
import { repairEdit } from './repair.ts';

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

type Revision = Pick<Change, 'after' | 'note' | 'remark' | 'review'>;

interface Attempt {
  result: Edited | Refusal;
  /** The text that the model wants written. */
  added: string;
  /** The whole call, in words that a repair model can follow. False when none may be asked. */
  request: string | false;
  /** The text that was matched against, when that is not the file's own. */
  searched?: string;
}

/** Turns the outcome of matching into a change, a repaired change, or an error that helps the next try. */
async function revise(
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

const mostPlaces = 5;
const mostLines = 30;
const longestLine = 300;

/** Says why the text was not applied, and shows the lines that the model needs for its next try. */
async function explainRefusal(place: Place, text: string, refusal: Refusal, exactOnly = false): Promise<ToolError> {
  // Carriage returns matter only when the match must be exact.
  const lines = exactOnly ? text.split('\n') : splitLines(text);
  if (lines.at(-1) === '') lines.pop();
  const old = refusal.old.at(-1) === '' ? refusal.old.slice(0, -1) : refusal.old;
  const excerpt = (start: number, count: number, show: (line: string) => string) => {
    const first = Math.max(0, start);
    const rows = lines.slice(first, Math.min(start + count, first + mostLines));
    return rows.map((line, i) => `${first + i + 1}\t${show(clip(line))}`).join('\n');
  };
  const values = { ...place, ...refusal, exactOnly };

  if (refusal.refused === 'ambiguous') {
    const starts = [...new Set(refusal.lines)].slice(0, mostPlaces);
    const places = starts.map((line) => excerpt(line - 2, Math.min(old.length, 6) + 4, String));
    const count = refusal.lines.length < 1000 ? refusal.lines.length : '1000 or more';
    return fileError('several-matches', {
      ...values,
      count,
      places,
      starts: starts.map((line) => line + 1).join(', '),
    });
  }
  const start = refusal.refused === 'unclear' ? refusal.lines[0] : await match('nearestLine', text, old);
  if (start === undefined) return fileError('no-match', values);
  if (refusal.refused === 'unclear') {
    return fileError('unclear-match', { ...values, nearest: excerpt(start - 1, old.length + 2, visible) });
  }
  const differs = old.findIndex((line, i) => toPlain(line.trim()) !== toPlain(lines[start + i]?.trim() ?? ''));
  const difference = differs >= 0 && { line: start + differs + 1, yours: visible(clip(old[differs] ?? '')) };
  const skipped = Math.max(0, differs - mostLines / 2);
  const nearest = excerpt(start + skipped - 1, old.length - skipped + 2, visible);
  return fileError('no-match', { ...values, nearest, difference });
}

const clip = (line: string) => (line.length > longestLine ? `${line.slice(0, longestLine)}…` : line).toWellFormed();

/** Spaces between words stay as they are, so that the line can still be read. */
const visible = (line: string) =>
  line
    .replace(/^\s+|\s+$/g, (space) => space.replaceAll(' ', '·'))
    .replaceAll('\t', '→')
    .replaceAll('\r', '␍');
