import { z } from 'zod';
import { type PromptValues, prompt } from '../platform/prompt-files.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import { counted } from '../protocol/text/figures.ts';
import { isSecretPath } from '../safety/secrets/secret-files.ts';
import { buildMap } from '../workspace/repo-map/build-map.ts';
import { checkUnmoved, inspect, locate, notFound, type Place } from './files/locate.ts';
import { defineTool, type ToolContext, ToolError } from './tool.ts';

const usualTokens = 2000;
const fewestTokens = 250;
const charactersPerToken = 4;
/** This many characters are reserved for the closing note. */
const noteRoom = 400;

const say = (section: string, values: PromptValues) => prompt('tools/repo_map', section, values);

export const repoMapTool = defineTool({
  name: 'repo_map',
  schema: z.object({ task: z.string().optional(), path: z.string().optional(), tokens: z.number().optional() }),
  access: 'read',
  subject: ({ task, path }) => task || path || '',
  prepare({ task = '', path = '.', tokens }, context) {
    const place = locate(path, context);
    const budget = Math.max(tokens || usualTokens, fewestTokens);
    return { action: { type: 'read', paths: [place.real] }, run: () => repoMap(task, place, budget, context) };
  },
});

async function repoMap(task: string, place: Place, tokens: number, context: ToolContext): Promise<ToolResult> {
  checkUnmoved(place, context);
  const stats = await inspect(place);
  if (!stats) throw await notFound(place, context);
  if (!stats.isDirectory()) throw new ToolError(say('not-a-folder', { ...place }), 'not a folder');
  const { root, home, signal } = context;
  const readable = context.readable();
  const map = await buildMap({
    root,
    home,
    signal,
    task,
    folder: place.real,
    seen: [...context.seen.keys()],
    room: Math.min(tokens * charactersPerToken, context.outputLimit) - noteRoom,
    allowed: (file) => readable(file) && !isSecretPath(file, home),
  });
  const body = map.definitions === 0 ? say('none', {}) : map.text;
  const note = say('note', { ...map, cut: map.shown < map.definitions });
  const outcome = `${counted(map.shown, 'definition')} in ${counted(map.shownFiles, 'file')}`;
  return { status: 'ok', output: `${body}\n${note}`.trim(), outcome };
}
