import { z } from 'zod';
import type { CodeIndex } from '../code-index/code-index.ts';
import { isInside } from '../platform/paths.ts';
import { type PromptValues, prompt } from '../platform/prompt-files.ts';
import type { CodeHit, CodeSearch } from '../protocol/code-index.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import { Problem } from '../protocol/problem.ts';
import { excerptOf } from '../protocol/text/code-hits.ts';
import { counted } from '../protocol/text/figures.ts';
import { checkUnmoved, inspect, locate, notFound, type Place } from './files/locate.ts';
import { defineTool, firstRows, type ToolContext, ToolError } from './tool.ts';

const mostHits = 8;
const linesOfEach = 6;

const say = (section: string, values: PromptValues = {}) => prompt('tools/search', section, values);

export const searchTool = (index: CodeIndex) =>
  defineTool({
    name: 'search',
    schema: z.object({ query: z.string().trim().min(1), path: z.string().optional() }),
    // A first search waits for the index, and no writer should wait for that. Each hit is checked against its file.
    access: 'none',
    unasked: true,
    prepare({ query, path }, context) {
      const place = locate(path || '.', context);
      if (!isInside(context.root, place.real)) throw new ToolError(say('outside', { ...place }), 'outside the project');
      return { action: { type: 'read', paths: [place.real] }, run: () => search(index, query, place, context) };
    },
  });

async function search(index: CodeIndex, query: string, place: Place, context: ToolContext): Promise<ToolResult> {
  checkUnmoved(place, context);
  if (!(await inspect(place))) throw await notFound(place, context);
  const options = { path: place.real, limit: mostHits, readable: context.readable(), signal: context.signal };
  const found = await index.search(query, options).catch((error) => {
    // The turn can go on without the index.
    throw error instanceof Problem ? new ToolError(say('failed', { cause: error.message }), 'no index') : error;
  });
  const rows = firstRows(
    found.hits.map((hit) => rowOf(hit, query)),
    mostHits,
    context,
  );
  const gaps = gapsIn(found);
  const hits = rows.length > 0 ? counted(rows.length, 'hit') : 'no hits';
  return {
    status: 'ok',
    output: [...(rows.length > 0 ? rows : [say('none')]), say('gaps', gaps)].join('\n').trimEnd(),
    outcome: [
      hits,
      gaps.byWords && 'by words',
      (gaps.unread || gaps.unembedded || gaps.meaningLater) && 'index unfinished',
    ]
      .filter(Boolean)
      .join(', '),
  };
}

function rowOf(hit: CodeHit, query: string): string {
  // Lines that were left out are marked, or the rest would read as other code.
  const lines = excerptOf(hit, query, linesOfEach).map(
    ({ line, text }, at, all) => `${line > (all[at - 1]?.line ?? line) + 1 ? '…\n' : ''}${line}: ${text}`,
  );
  return [`${hit.path}:${hit.line}-${hit.endLine}${hit.name ? ` ${hit.name}` : ''}`, ...lines, ''].join('\n');
}

/** What the search could not see, so that the model does not take a miss for proof. */
const gapsIn = ({ by, status }: CodeSearch) => ({
  byWords: by === 'words',
  unread: status.waiting > 0 || status.working === 'words',
  unembedded: by === 'meaning' && status.embedded < status.chunks,
  meaningLater: by === 'words' && status.hasModel && status.working !== undefined && !status.modelProblem,
  share: Math.floor((100 * status.embedded) / Math.max(status.chunks, 1)),
  bounded: status.bounded !== undefined,
});
