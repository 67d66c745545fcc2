import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { patchPaths } from '../protocol/text/patch-paths.ts';
import { patchTool } from '../protocol/tools.ts';
import { type FilePatch, PatchSyntaxError, parsePatch } from '../workspace/edits/patch-parser.ts';
import { type Change, expectSeen, openChange, prepareChanges, textOf } from './files/changes.ts';
import { editFile, rewritten } from './files/edit-file.ts';
import { fileError, locate, locateExactly, notFound, type Place } from './files/locate.ts';
import { defineTool, type ToolContext, ToolError } from './tool.ts';

export const applyPatchTool = defineTool({
  name: patchTool,
  schema: z.object({ patch: z.string() }),
  get grammar() {
    return { argument: 'patch', lark: prompt('tools/apply_patch', 'grammar') };
  },
  access: 'write',
  subject: ({ patch }) => [...new Set(patchPaths(patch ?? ''))].join(', '),
  async prepare({ patch }, context) {
    const plan = new Map<string, Change>();
    for (const file of parse(patch)) await addToPlan(plan, file, context);
    const changes = [...plan.values()].filter(({ before, after }) => before || after);
    // A file that was moved and then written anew was in fact copied.
    for (const change of changes) if (change.movedFrom?.after) change.movedFrom = undefined;
    if (changes.every(({ before, after }) => before && after && Buffer.compare(before, after) === 0)) {
      throw fileError('no-change', { path: patchPaths(patch).join(', ') });
    }
    return prepareChanges(changes, context);
  },
});

function parse(patch: string): FilePatch[] {
  try {
    return parsePatch(patch);
  } catch (error) {
    if (!(error instanceof PatchSyntaxError)) throw error;
    const expected = prompt('tools/apply_patch', `expected.${error.expected}`);
    const values = { line: error.line, text: error.text.slice(0, 200), expected };
    throw new ToolError(prompt('tools/apply_patch', 'malformed', values), 'malformed patch');
  }
}

/** The plan holds one change for each real path, so a patch may come back to a file that it has already changed. */
async function addToPlan(plan: Map<string, Change>, file: FilePatch, context: ToolContext): Promise<void> {
  const changeAt = async (place: Place): Promise<Change> => {
    const planned = plan.get(place.real);
    if (planned) return planned;
    const change = await openChange(place, context);
    plan.set(place.real, change);
    return change;
  };
  const named = locate(file.path, context);
  const change = await changeAt(named);
  const { place, after: current } = change;
  if (file.type !== 'update' || file.moveTo) expectSeen(change, context);
  if (file.type === 'add') return amend(change, await rewritten(place, current ?? change.before, file.text, context));
  if (!current) throw await notFound(place, context);
  if (file.type === 'update' && file.chunks.length > 0)
    amend(change, await editFile(change, textOf(place, current), { chunks: file.chunks }, context));

  const target =
    file.type === 'update' && file.moveTo ? await changeAt(destination(named, file.moveTo, context)) : undefined;
  if (target === change || (file.type === 'update' && !target)) return;
  await refuseLink(named.given, context);
  if (target) {
    amend(expectSeen(target, context), change);
    // Only a move to a free name is a rename. Over another file, the user must see what that file loses.
    if (!target.before && change.before) target.movedFrom = change;
  }
  Object.assign(change, { after: undefined, movedFrom: undefined, note: undefined, remark: undefined });
}

/** A move to a name that only looks like the file's own is meant to give it that plainer name. */
function destination(source: Place, given: string, context: ToolContext): Place {
  const place = locate(given, context);
  if (place.real !== source.real) return place;
  return locateExactly(`${path.dirname(place.given)}/${path.basename(given)}`, context);
}

function amend(change: Change, { after, note, remark, review }: Partial<Change>): void {
  const joined = (first?: string, second?: string) => [...new Set([first, second])].filter(Boolean).join(' ');
  Object.assign(change, { after, note: joined(change.note, note), remark: joined(change.remark, remark) });
  change.review ??= review;
}

/** Paths are resolved through links, so removing one would remove the file that it points to. */
async function refuseLink(given: string, context: ToolContext): Promise<void> {
  const named = path.join(locate(path.dirname(given), context).real, path.basename(given));
  if ((await fs.lstat(named).catch(() => undefined))?.isSymbolicLink()) throw fileError('is-a-link', { path: given });
}
