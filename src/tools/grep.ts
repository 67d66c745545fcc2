import { z } from 'zod';
import { displayPath } from '../platform/paths.ts';
import { prompt } from '../platform/prompt-files.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import { Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/text/figures.ts';
import { isSecretPath } from '../safety/secrets/secret-files.ts';
import { type LineMatch, searchFiles } from '../workspace/files/ripgrep.ts';
import { globFilter } from './files/globs.ts';
import { checkUnmoved, inspect, locate, notFound, type Place } from './files/locate.ts';
import { defineTool, firstRows, mostCounted, type ToolContext, ToolError } from './tool.ts';

const mostShown = 200;
const mostShownWithContext = 600;
const mostAround = 100;
/** Context lines count towards this limit. */
const mostHeld = 100_000;
const longestExcerpt = 300;

const schema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  context: z.int().min(0).optional(),
  ignore_case: z.boolean().optional(),
});

type Found = LineMatch & { path: string };

export const grepTool = defineTool({
  name: 'grep',
  schema,
  access: 'read',
  prepare(args, context) {
    const place = locate(args.path ?? '.', context);
    return { action: { type: 'read', paths: [place.real] }, run: () => grep(args, place, context) };
  },
});

async function grep(args: z.infer<typeof schema>, place: Place, context: ToolContext): Promise<ToolResult> {
  checkUnmoved(place, context);
  if (!(await inspect(place))) throw await notFound(place, context);
  const named = globFilter(args.glob ?? '', [place.real, context.root]);
  // Every path is real, since the search starts at a real path and follows no link. A secret file's matches are not
  // even counted: a count would give its content away a guess at a time.
  const readable = context.readable();
  const wanted = (file: string) => named(file) && readable(file) && !isSecretPath(file, context.home);
  const around = Math.min(args.context ?? 0, mostAround);
  const query = { pattern: args.pattern.replaceAll('\0', '\\x00'), context: around, ignoreCase: args.ignore_case };
  const found: Found[] = [];
  let matches = 0;
  try {
    for await (const match of searchFiles(query, place.real, wanted, context.signal)) {
      found.push({ ...match, path: displayPath(context.root, match.file), text: excerpt(match) });
      if (!match.isContext) matches++;
      if (matches === mostCounted || found.length === mostHeld) break;
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new ToolError(prompt('tools/grep', 'bad-pattern', { cause: error.message }), 'bad pattern');
  }
  if (found.length === 0) return { status: 'ok', output: prompt('tools/grep', 'none'), outcome: 'no matches' };

  found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const most = around > 0 ? mostShownWithContext : mostShown;
  const all = found.slice(0, most).map((line, i) => rowOf(line, around > 0 ? found[i - 1] : undefined));
  const rows = firstRows(all, most, context);
  const stopped = matches === mostCounted || found.length === mostHeld;
  const outcome = stopped ? `${matches}+ matches` : counted(matches, 'match', 'matches');
  const files = counted(new Set(found.map(({ path }) => path)).size, 'file');
  const shown = found.slice(0, rows.length).filter(({ isContext }) => !isContext).length;
  if (rows.length < found.length) rows.push(prompt('tools/grep', 'more', { shown, outcome, files, around }));
  return { status: 'ok', output: rows.join('\n'), outcome };
}

/** Formats a line as grep does: dashes around a context line's number, and `--` where lines were left out. */
function rowOf({ path, line, text, isContext }: Found, previous?: Found): string {
  const gap = previous && (previous.path !== path || (line && previous.line && line > previous.line + 1));
  return (gap ? '--\n' : '') + [path, ...(line ? [line] : []), text].join(isContext ? '-' : ':');
}

function excerpt({ text, column = 0 }: LineMatch): string {
  if (text === undefined) return prompt('tools/grep', 'long-line');
  const start = Math.max(0, Math.min(column - longestExcerpt / 3, text.length - longestExcerpt));
  const end = start + longestExcerpt;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
