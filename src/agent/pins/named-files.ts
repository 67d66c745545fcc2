// The files that a call says it would change, before it has run.
import type { ChangedFile } from '../../audit/pins/broken-pins.ts';
import { displayPath, isInside, statsOf } from '../../platform/paths.ts';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { Call } from '../../safety/policy/call.ts';
import type { AnalysedPart, FileUse } from '../../safety/shell/analyse.ts';
import { names, type Span } from '../../safety/shell/words.ts';
import { projectFiles } from '../../workspace/files/file-search.ts';

/** `span` is the part of a command that names it. */
export type NamedFile = ChangedFile & { span?: Span };

/** For another program, an operand that is no file is more likely a subcommand than a file to be made. */
const creators = names('touch tee cp mv install ln curl wget dd sort');
const removers = names('rm unlink shred');

async function filesOfUse(part: AnalysedPart, use: FileUse, root: string): Promise<NamedFile[]> {
  const runs = (programs: ReadonlySet<string>) => part.spellings.some(([program = '']) => programs.has(program));
  const named = (path: string, change: NamedFile['change']): NamedFile => ({
    path,
    change,
    by: 'command',
    span: part.span,
  });
  const [file, stats] = [displayPath(root, use.path), statsOf(use.path)];
  if (!stats) {
    const isRedirect = part.words.length === 0;
    const isMade = (isRedirect || runs(creators)) && !use.deep && !/[$`*?]/.test(file);
    return isMade ? [named(file, 'added')] : [];
  }
  if (!stats.isDirectory()) return [named(file, use.deep || runs(removers) ? 'deleted' : 'modified')];
  // What `find` deletes below a folder depends on its tests.
  if (!use.deep || !isInside(root, use.path) || part.words[0] === 'find') return [];
  const listed = await projectFiles(root).catch(() => []);
  return listed.filter((other) => other.startsWith(`${file}/`)).map((other) => named(other, 'deleted'));
}

export async function namedFilesOf({ action, parts, root }: Call, diffs: FileDiff[] = []): Promise<NamedFile[]> {
  if (action.type === 'edit') {
    return action.paths.map((file) => {
      const path = displayPath(root, file);
      const diff = diffs.find((one) => one.path === path || one.movedFrom === path);
      const goes = diff?.change === 'deleted' || diff?.movedFrom === path;
      return { path, change: goes ? 'deleted' : statsOf(file) ? 'modified' : 'added', by: 'tool', hunks: diff?.hunks };
    });
  }
  const writes = parts.flatMap((part) =>
    part.fileUses.filter(({ access }) => access === 'write').map((use) => filesOfUse(part, use, root)),
  );
  return (await Promise.all(writes)).flat();
}
