// An edit or a patch to a notebook, matched against its cells as `read` shows them.
import type { Refusal } from '../edits/matcher.ts';
import type { Edited } from '../edits/replace.ts';
import { applyRequest, type EditRequest, linesOf } from '../edits/request.ts';
import { bodyOf, type Cell, cellsAsText, cellsOf, headingOf } from './cells.ts';
import { writeSources } from './write-source.ts';

interface CellEdit {
  /** The text that was searched, to which line numbers refer. */
  searched: string;
  /** When it worked, its text is the whole notebook's. `restructured` would add or remove cells, and `broken` spoil the JSON. */
  result: Edited | Refusal | 'restructured' | 'broken';
}

/** While matching, a heading is a row of noncharacters, so that no word of a request is found inside one. */
const markOf = (_: Cell, index: number) =>
  `\ufdd0${String(index).replace(/\d/g, (digit) => String.fromCharCode(0xfde0 + Number(digit)))}\ufdd1`;
const noSuchCell = '\ufdd0\ufde0\ufde0\ufdd1';
const anyMark = /(\ufdd0[\ufde0-\ufde9]+\ufdd1)/;
const anyHeading = /(?<=^(?: *\d+\t)?)\[cell \d+: \w+\](?=\r?$)/gm;

/** Matches a JSON key, or a whole line of a list. */
const looksLikeJson = /"\s*:|\\n"|^\s*".*",\s*$/m;

function reworded(request: EditRequest, change: (text: string) => string): EditRequest {
  if ('old' in request) return { ...request, old: change(request.old), added: change(request.added) };
  const chunks = request.chunks.map((chunk) => ({
    ...chunk,
    anchors: chunk.anchors.map(change),
    rows: chunk.rows.map((row) => ({ ...row, text: change(row.text) })),
  }));
  return { chunks };
}

/** False if the text is not a notebook. */
export function editCells(json: string, request: EditRequest, exactOnly = false): CellEdit | false {
  const cells = cellsOf(json);
  if (!cells) return false;
  const searched = cellsAsText(cells);
  const marks = new Map(cells.map((cell, index) => [headingOf(cell, index), markOf(cell, index)]));
  // A heading that does not exist gets a mark too, so that it is not written into a cell as code.
  const marked = (text: string) => text.replace(anyHeading, (heading) => marks.get(heading) ?? noSuchCell);
  const result = applyRequest(cellsAsText(cells, markOf), reworded(request, marked), exactOnly);
  if ('refused' in result) {
    const headings = new Map([...marks].map(([heading, mark]) => [mark, heading]));
    const old = result.old.map((line) => line.replace(anyMark, (mark) => headings.get(mark) ?? '[cell ?]'));
    const raw = result.refused === 'no-match' && editJson(json, request, exactOnly);
    return raw || { searched, result: { ...result, old } };
  }
  const sources = changedSources(cells, result.text);
  return { searched, result: sources ? { ...result, text: writeSources(json, sources) } : 'restructured' };
}

function changedSources(cells: Cell[], text: string): Map<number, string> | undefined {
  const [before, ...parts] = text.split(anyMark);
  if (before !== '' || parts.length !== 2 * cells.length) return undefined;
  const sources = new Map<number, string>();
  for (const [index, cell] of cells.entries()) {
    const [mark, body = ''] = parts.slice(2 * index, 2 * index + 2);
    if (mark !== markOf(cell, index) || !/^\r?\n/.test(body)) return undefined;
    if (body !== bodyOf(cell)) sources.set(index, body.replace(/^\r?\n/, '').replace(/\r?\n$/, ''));
  }
  return sources;
}

/** Edits the raw JSON when a request quotes it, as grep shows it. The result must still be a notebook. */
function editJson(json: string, request: EditRequest, exactOnly: boolean): CellEdit | undefined {
  const quoted = 'old' in request ? request.old : linesOf(request.chunks, ' -');
  if (!looksLikeJson.test(quoted)) return undefined;
  const result = applyRequest(json, request, exactOnly);
  if ('refused' in result) return result.refused === 'no-match' ? undefined : { searched: json, result };
  return { searched: json, result: cellsOf(result.text) ? result : 'broken' };
}
