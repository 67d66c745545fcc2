import { Readable } from 'node:stream';
import type { PromptValues } from '../../platform/prompt-files.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { counted } from '../../protocol/text/figures.ts';
import { match } from '../../workspace/edits/analysis.ts';
import { ok, type Range, readLines, say } from './lines.ts';

/** Undefined when the text is not a valid notebook. */
export async function readNotebook(
  json: string,
  range: Range,
  facts: PromptValues,
  room: number,
): Promise<ToolResult | undefined> {
  const view = await match('viewNotebook', json);
  if (!view) return undefined;
  const cells = counted(view.cells, 'cell');
  const heading = say('notebook', { cells });
  if (view.cells === 0) return ok(heading, cells);
  const layout = { room: room - heading.length, countAll: true, asides: view.outputs };
  const { output, outcome } = await readLines(Readable.from([view.text]), range, facts, layout);
  return ok(`${heading}\n${output}`, outcome.startsWith('lines') ? outcome : cells);
}
