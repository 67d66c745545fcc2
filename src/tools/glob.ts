import { z } from 'zod';
import { displayPath } from '../platform/paths.ts';
import { prompt } from '../platform/prompt-files.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import { counted } from '../protocol/text/figures.ts';
import { listFiles } from '../workspace/files/ripgrep.ts';
import { globFilter, splitGlob } from './files/globs.ts';
import { checkUnmoved, inspect, locate, notFound, type Place } from './files/locate.ts';
import { defineTool, firstRows, mostCounted, type ToolContext } from './tool.ts';

const mostShown = 300;

export const globTool = defineTool({
  name: 'glob',
  schema: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
  access: 'read',
  prepare({ pattern, path = '.' }, context) {
    const folder = locate(path, context);
    // The folders that a pattern starts with are where the search happens, so they are what the policy must judge.
    const { folders: literal } = splitGlob(pattern, folder.real);
    const start = literal ? locate(locate(literal, { ...context, root: folder.real }).real, context) : folder;
    const rest = literal ? `./${pattern.slice(literal.length) || '**'}` : pattern;
    return {
      action: { type: 'read', paths: [start.real] },
      async run() {
        checkUnmoved(start, context);
        if (await inspect(start)) return glob(rest, start, context);
        throw await notFound(start, context);
      },
    };
  },
});

async function glob(pattern: string, start: Place, context: ToolContext): Promise<ToolResult> {
  const { root, signal } = context;
  const named = globFilter(pattern, [start.real]);
  const found: string[] = [];
  for await (const file of listFiles(start.real, signal)) {
    if (named(file) && found.push(displayPath(root, file)) === mostCounted) break;
  }
  if (found.length === 0) return { status: 'ok', output: prompt('tools/glob', 'none'), outcome: 'no files' };
  const rows = firstRows(found.sort(), mostShown, context);
  const outcome = found.length === mostCounted ? `${mostCounted}+ files` : counted(found.length, 'file');
  if (rows.length < found.length) rows.push(prompt('tools/glob', 'more', { shown: rows.length, outcome }));
  return { status: 'ok', output: rows.join('\n'), outcome };
}
