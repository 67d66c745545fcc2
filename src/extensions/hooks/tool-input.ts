// Converts a call's arguments to and from the form in which Claude Code shows them to hooks.
import { patchTool } from '../../protocol/tools.ts';
import type { Owner } from '../places.ts';
import { namesOf } from '../tool-names.ts';

type Args = Record<string, unknown>;
/** Resolves a path as the tool will. */
type Resolve = (given: string) => string;

interface ToolView {
  /** Any of these satisfies a matcher. The first is the `tool_name`. */
  names: string[];
  input: Args;
}

const filePath = { path: 'file_path' };

/** The arguments that Claude Code names differently. */
const renamed = new Map<string, Record<string, string>>([
  ['read', filePath],
  ['edit', filePath],
  ['write', filePath],
  ['grep', { context: '-C', ignore_case: '-i' }],
  // A hook that guards Grep must also guard this other way to a file's lines.
  ['search', { query: 'pattern' }],
  ['shell_input', { text: 'command' }],
  [patchTool, { patch: 'command' }],
  ['agent', { kind: 'subagent_type' }],
  ['skill', { name: 'skill', arguments: 'args' }],
]);

const rename = (args: Args, names: Record<string, string>): Args =>
  Object.fromEntries(
    Object.entries(args).map(([name, value]) => [Object.hasOwn(names, name) ? names[name] : name, value]),
  );

/** A patch is an Edit or a Write of each of its files, so that a hook which guards or formats files misses none. */
function filesIn(patch: string, resolve: Resolve): ToolView[] {
  return patch.split(/^(?=[ \t]*\*\*\* (?:Add|Update|Delete) File:)/im).flatMap((section) => {
    const lines = (signs: RegExp) =>
      section
        .split(/\r?\n/)
        .flatMap((line) => (signs.test(line) ? [line.slice(1)] : []))
        .join('\n');
    return [...section.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.+)$/gim)].map(
      ([, header = '', name = '']) => {
        const added = /^add/i.test(header);
        const texts = added ? { content: lines(/^\+/) } : { old_string: lines(/^[- ]/), new_string: lines(/^[+ ]/) };
        return {
          names: [...namesOf(added ? 'write' : 'edit'), patchTool],
          input: { file_path: resolve(name.trim()), ...texts },
        };
      },
    );
  });
}

export function viewsOf(tool: string, args: Args, resolve: Resolve, owner: Owner): ToolView[] {
  if (tool === patchTool && owner !== 'Codex') return filesIn(String(args.patch), resolve);
  const input = rename(args, renamed.get(tool) ?? {});
  if (typeof input.file_path === 'string') input.file_path = resolve(input.file_path);
  if (tool === patchTool) return [{ names: [tool, ...namesOf(tool)], input }];
  // What is typed into a running shell is a command like any other.
  if (tool === 'shell_input') return [{ names: args.text ? [...namesOf('shell'), tool] : ['BashOutput', tool], input }];
  return [{ names: namesOf(tool), input }];
}

/** A hook's `updatedInput`, laid over the call's own arguments. */
export function withUpdate(tool: string, args: Args, update: Args): Args {
  const back = Object.entries(renamed.get(tool) ?? {}).map(([ours, theirs]) => [theirs, ours]);
  return { ...args, ...rename(update, Object.fromEntries(back)) };
}
