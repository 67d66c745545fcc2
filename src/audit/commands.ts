// What the audit needs to know of a command that is no check. All of it is read from the command's text.
import path from 'node:path';
import { displayPath, isInside } from '../platform/paths.ts';
import { gitFiles, namedFiles } from '../safety/shell/files.ts';
import { gitCommand } from '../safety/shell/git.ts';
import { parseCommand } from '../safety/shell/parse.ts';
import { names, type Part, texts } from '../safety/shell/words.ts';
import { programName } from '../safety/shell/wrappers.ts';

const onlyLook = names(
  'cd pwd ls cat head tail grep rg find echo printf wc sort uniq diff nl tree stat which sleep true',
);
const onlyWrite = names('sed awk cut tr tee cp mv rm mkdir touch chmod patch');
const historyMoves = names('pull merge rebase switch checkout cherry-pick bisect');

const partsOf = (command: string, folder = '/') => parseCommand(command, { folder });
const programOf = ({ words }: Part) => programName(words[0]);
const gitOf = (part: Part) => (programOf(part) === 'git' ? gitCommand(part.words.slice(1), part.folder) : undefined);

/** Files that git changes by moving through history are others' work, and those that it stashes will come back. */
export async function gitEffectOf(command: string): Promise<'stashes' | 'unstashes' | 'moves' | undefined> {
  if (!/\bgit\b.*\b(stash|pull|merge|rebase|switch|checkout|cherry-pick|bisect)\b/s.test(command)) return undefined;
  const parts = await partsOf(command);
  const gits = parts.flatMap((part) => gitOf(part) ?? []);
  const stash = gits.findLast(
    ({ subcommand, args }) => subcommand === 'stash' && !/^(list|show|drop)$/.test(args[0]?.text ?? ''),
  );
  if (
    parts.some(
      (part) => onlyWrite.has(programOf(part)) && namedFiles(programOf(part), part.words.slice(1)).some(isWrite),
    )
  )
    return undefined;
  if (stash) return /^(pop|apply)$/.test(stash.args[0]?.text ?? '') ? 'unstashes' : 'stashes';
  const moves = gits.some(
    ({ subcommand, args }) => historyMoves.has(subcommand) && !texts(args).some((word) => /^(--|-[bBcC])$/.test(word)),
  );
  return moves && parts.every((part) => gitOf(part) || part.words.length === 0 || onlyLook.has(programOf(part)))
    ? 'moves'
    : undefined;
}

const isWrite = ({ access }: { access: string }) => access === 'write';

/** Whether it does more than look at files, change them or install packages, and so may have run checks unrecognised. */
export async function runsProgram(command: string): Promise<boolean> {
  return (await partsOf(command)).some((part) => {
    const program = programOf(part);
    const git = gitOf(part);
    // A commit or a push runs the repository's hooks.
    if (git) return /^(commit|push)$/.test(git.subcommand);
    const installs = /^(install|i|add|get)$/.test(part.words[1]?.text ?? '');
    return part.unparsed || (part.words.length > 0 && !onlyLook.has(program) && !onlyWrite.has(program) && !installs);
  });
}

interface Written {
  file: string;
  effect: 'create' | 'change' | 'delete';
}

/** The project's files that a command plainly names as ones that it writes. */
export async function filesWrittenBy(command: string, root: string, folder: string): Promise<Written[]> {
  return (await partsOf(command, folder)).flatMap((part) => {
    const program = programOf(part);
    const git = gitOf(part);
    const { redirect, span } = part;
    const named = git
      ? gitFiles(git)
      : /^(mkdir|rmdir|chmod|find)$/.test(program)
        ? []
        : namedFiles(program, part.words.slice(1));
    return [...named, ...(redirect ? [{ word: redirect.file, access: redirect.access }] : [])].flatMap(
      (use): Written[] => {
        const { text, dynamic, glob } = use.word;
        const file = part.folder && path.resolve(part.folder, text);
        // A name with no extension may be a folder or a branch.
        if (
          !isWrite(use) ||
          'derived' in use ||
          dynamic ||
          glob ||
          !file ||
          !isInside(root, file) ||
          !path.extname(file)
        )
          return [];
        const removes = (git?.subcommand ?? program) === 'rm' || ('deep' in use && use.deep);
        const creates = redirect
          ? !command.slice(span.start, span.end).includes('>>')
          : /^(touch|cp|mv)$/.test(program);
        return [{ file: displayPath(root, file), effect: removes ? 'delete' : creates ? 'create' : 'change' }];
      },
    );
  });
}
