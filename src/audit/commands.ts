// What the audit needs to know of a command that is no check. All of it is read from the command's text.
import { namedFiles } from '../safety/shell/files.ts';
import { gitCommand } from '../safety/shell/git.ts';
import { parseCommand } from '../safety/shell/parse.ts';
import { names, type Part, texts } from '../safety/shell/words.ts';
import { programName } from '../safety/shell/wrappers.ts';

const onlyLook = names(
  'cd pwd ls cat head tail grep rg find echo printf wc sort uniq diff nl tree stat which sleep true',
);
const onlyWrite = names('sed awk cut tr tee cp mv rm mkdir touch chmod patch');
const formatter = /(^|[\s/])(prettier|black|isort|gofmt|gofumpt|goimports|rustfmt|clang-format|format|fmt)(\s|$)/;
const historyMoves = names('pull merge rebase switch checkout cherry-pick bisect');

export const partsOf = (command: string, folder = '/') => parseCommand(command, { folder });
export const programOf = ({ words }: Part) => programName(words[0]);
export const gitOf = (part: Part) =>
  programOf(part) === 'git' ? gitCommand(part.words.slice(1), part.folder) : undefined;

function isHistoryMove(part: Part): boolean {
  const git = gitOf(part);
  return !!git && historyMoves.has(git.subcommand) && !texts(git.args).some((word) => /^(--|-[bBcC])$/.test(word));
}

/** Whether any of what it changes may have come from another commit, whatever else it does. */
export async function movesHistory(command: string): Promise<boolean> {
  const resets = (part: Part) => gitOf(part)?.subcommand === 'reset' && texts(part.words).includes('--hard');
  return /\bgit\b/.test(command) && (await partsOf(command)).some((part) => isHistoryMove(part) || resets(part));
}

/** Files that git changes by moving through history are others' work, and those that it stashes will come back. */
export async function gitEffectOf(command: string): Promise<'stashes' | 'unstashes' | 'moves' | undefined> {
  if (!/\bgit\b.*\b(stash|pull|merge|rebase|switch|checkout|cherry-pick|bisect)\b/s.test(command)) return undefined;
  const parts = await partsOf(command);
  const gits = parts.flatMap((part) => gitOf(part) ?? []);
  const writes = (part: Part) =>
    onlyWrite.has(programOf(part)) && namedFiles(programOf(part), part.words.slice(1)).some(isWrite);
  if (parts.some(writes)) return undefined;
  const stashing = gits
    .filter(({ subcommand, args }) => subcommand === 'stash' && !/^(list|show|drop)$/.test(args[0]?.text ?? ''))
    .map(({ args }) => (/^(pop|apply)$/.test(args[0]?.text ?? '') ? 'unstashes' : 'stashes'));
  // What a line has stashed and brought back is as it was, so whatever has changed is the line's own doing.
  const isUndone = stashing[0] === 'stashes' && stashing.at(-1) === 'unstashes';
  if (stashing.length > 0 && !isUndone) return stashing.at(-1);
  return parts.some(isHistoryMove) &&
    parts.every((part) => gitOf(part) || part.words.length === 0 || onlyLook.has(programOf(part)))
    ? 'moves'
    : undefined;
}

export const isWrite = ({ access }: { access: string }) => access === 'write';

export async function onlyFormats(command: string): Promise<boolean> {
  if (!formatter.test(command)) return false;
  const formats = ({ words }: Part) => formatter.test(texts(words.slice(0, 4)).join(' '));
  const parts = await partsOf(command);
  const isIdle = (part: Part) =>
    part.redirect
      ? part.redirect.file.text === '/dev/null'
      : onlyLook.has(programOf(part)) || /^(add|status|diff)$/.test(gitOf(part)?.subcommand ?? '');
  return parts.every((part) => isIdle(part) || (formats(part) && !onlyWrite.has(programOf(part))));
}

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
