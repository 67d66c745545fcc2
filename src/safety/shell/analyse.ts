// What each part of a command would do, in the terms that the policy needs.
import fs from 'node:fs/promises';
import path from 'node:path';
import { isInside, resolvePath, targetStatsOf } from '../../platform/paths.ts';
import { registryUsedBy } from '../policy/hosts.ts';
import { inPrivateTemp, isTemporary, type WorkFolders } from '../policy/temporary.ts';
import { gitFiles, type NamedFile, namedFiles } from './files.ts';
import {
  canBeUndone,
  credentialUsers,
  type GitCommand,
  gitCommand,
  replacesFiles,
  repositoryOf,
  transfer,
} from './git.ts';
import { enter, isSystemProgram, parseCommand, type Start } from './parse.ts';
import { isHarmlessVariable, isReadOnly } from './read-only.ts';
import { riskOf, runsItsInput } from './risks.ts';
import { names, operands, type Part, plainWord, type Span, texts, type Word } from './words.ts';
import { programName, shells } from './wrappers.ts';

/** A real path that a call would use. */
export interface FileUse extends Pick<NamedFile, 'access' | 'deep' | 'derived'> {
  path: string;
  /** It was not named, only caught by a pattern such as `*`. */
  swept?: boolean;
  /** The path is in the machine's /tmp, which a sandboxed command cannot see. The private path is listed too. */
  shadowed?: boolean;
  span?: Span;
}

export interface AnalysedPart {
  span: Span;
  /** What an allow rule must match. Empty for a redirect, which is judged by its file. */
  words: string[];
  /** Every way to write it that a deny or ask rule may name. */
  spellings: string[][];
  /** The words of the narrowest rule that would allow it again. Absent when its words do not say what it does. */
  suggestion?: { words: string[]; anyArguments: boolean };
  fileUses: FileUse[];
  readOnly: boolean;
  /** It neither reads nor writes a file, so wider rights give it nothing. */
  inert: boolean;
  /** What it changes in the project's repository. */
  git?: 'data' | 'configuration';
  /** Its change to the repository is local and can be undone, and nothing in its text makes git run something else. */
  undoable: boolean;
  /** Git that may replace working files. */
  checkout: boolean;
  /** What it does with a remote of the project's repository. */
  transfer?: 'push' | 'fetch';
  /** Git that may make a commit or a tag, which the user may have set it to sign. */
  signs: boolean;
  remote: boolean;
  registry?: string;
  risk?: string;
  /** What it will run cannot be told from the text. */
  unclear: boolean;
  implied: boolean;
  /** A shell that runs what is typed into it. */
  interactive: boolean;
}

const mostMatches = 500;
const longestPath = 1024;
const device = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;
const filters = names('head tail wc grep cat sort uniq echo true pwd sleep set');
/** These subcommands lose no work and their arguments always differ, so the suggested rule takes any arguments. */
const routineGit = names('add commit');

async function matches(pattern: string, cwd: string): Promise<string[]> {
  const found: string[] = [];
  // To a shell, `**` is `*`.
  for await (const file of fs.glob(pattern.replace(/\*+/g, '*'), { cwd })) if (found.push(file) >= mostMatches) break;
  return found;
}

/** In `cp AGENTS.md old.md` the target is a file's name, and nothing lands inside it. */
const namesFile = (target: string) => targetStatsOf(target)?.isFile() ?? /[^/]\.\w{1,6}$/.test(target);

async function fileUsesOf(
  { word, ...use }: NamedFile,
  folder: string,
  span: Span,
  folders: WorkFolders,
): Promise<FileUse[]> {
  // A variable that is in doubt most likely still has its usual value.
  const text = word.text.replace(/^\$(PWD\b|\{PWD\}|\(pwd\))/, '.').replace(/^\$(TMPDIR\b|\{TMPDIR\})/, '/tmp');
  if (text === '' || text.length > longestPath || /[\n\0]/.test(text) || device.test(text)) return [];
  const named = resolvePath(folder, text);
  if (use.derived && namesFile(resolvePath(folder, path.dirname(text)))) return [];
  const own = inPrivateTemp(named, folders);
  const found = word.glob ? await matches(own ?? text, folder).catch(() => []) : [];
  const swept = path.basename(text).startsWith('*');
  return [
    { ...use, span, path: named, shadowed: own !== undefined },
    ...(own ? [{ ...use, span, path: own, derived: true }] : []),
    ...found.map((file) => ({ ...use, span, path: resolvePath(folder, file), swept })),
  ];
}

function isUnclear(part: Part, git: GitCommand | undefined): boolean {
  const [name, ...args] = part.words;
  if (part.unparsed) return true;
  // A glob inside a project folder, such as one for built tests, cannot name a system program.
  const ownFiles = /^(\.\/)?\w[\w.-]*\//.test(name?.text ?? '') && !name?.text.includes('..');
  if (name && ((name.glob && !ownFiles) || (name.dynamic && !/\/[\w.+-]+$/.test(name.text)))) return true;
  if (git) return /[$`\\]/.test(git.subcommand) || (!git.plain && args.some(({ text }) => /^alias\./i.test(text)));
  return shells.has(programName(name)) && part.fedBy !== undefined && runsItsInput(part);
}

function showsReadOnly(part: Part, git: GitCommand | undefined, fileUses: FileUse[], root: string): boolean {
  const [name, ...args] = part.words;
  if (part.redirect) {
    const { access, file } = part.redirect;
    if (file.text.startsWith('/dev/tcp/') || file.text.startsWith('/dev/udp/')) return false;
    return access === 'read' || (!file.dynamic && fileUses.length === 0 && device.test(file.text));
  }
  if (!name) return true;
  if (!isSystemProgram(name)) return false;
  // Another repository's configuration can make even `git status` run a program.
  const ours = git?.folder !== undefined && (isInside(root, git.folder) || isInside(git.folder, root));
  if (git) return ours && git.plain && git.changes === 'nothing' && !args.some(({ dynamic }) => dynamic);
  return isReadOnly(programName(name), args);
}

function isInert({ words: [name, ...args], folder }: Part, fileUses: FileUse[], root: string): boolean {
  const program = programName(name);
  if (program === 'cd') return isInside(root, enter(folder, operands(args)[0] ?? plainWord('/')) ?? '/');
  const usesFiles = fileUses.some(({ path: file }) => !/^\+?\d+$/.test(path.basename(file)));
  const searchesFolder = program === 'grep' && args.some(({ text }) => /^-\w*[rRd]|^--(rec|der|dir)/.test(text));
  const known = args.every(({ dynamic, text }) => !dynamic && !text.startsWith('--files0'));
  return (!name || filters.has(program)) && !usesFiles && !searchesFolder && known;
}

const byName = ([name, ...args]: Word[]) => [programName(name), ...texts(args)];

/** Returns the forms in which rules match a part. `variables` are those that could change what it runs. */
function wording(
  part: Part,
  git: GitCommand | undefined,
  variables: Word[],
  unclear: boolean,
  root: string,
): Pick<AnalysedPart, 'words' | 'spellings' | 'suggestion'> {
  const bareGit = git?.subcommand ? ['git', git.subcommand, ...texts(git.args)] : undefined;
  const isOurGit = git?.plain && git.folder !== undefined && isInside(root, git.folder);
  const usual = (isOurGit && bareGit) || byName(part.words);
  const words = [...texts(variables), ...(part.words[0] && isSystemProgram(part.words[0]) ? usual : texts(part.words))];
  const spellings = [words, texts(part.words), byName(part.words), bareGit ?? [], ...part.wrappers.map(byName)].filter(
    ([first]) => first,
  );
  if (words[0] === 'git' && routineGit.has(words[1] ?? '')) {
    return { words, spellings, suggestion: { words: words.slice(0, 2), anyArguments: true } };
  }
  const saysAll = !unclear && !runsItsInput(part) && ![...variables, ...part.words].some(({ dynamic }) => dynamic);
  return { words, spellings, suggestion: saysAll && words.length > 0 ? { words, anyArguments: false } : undefined };
}

/** Whether the command sets a variable for all that follows which git obeys, as in `export GIT_DIR=x`. */
const steersGit = (parts: Part[]) =>
  parts.some(({ words, variables }) =>
    (words.length === 0 ? variables : /^(export|declare|typeset)$/.test(words[0]?.text ?? '') ? words : []).some(
      ({ text }) => /^(GIT_\w+|LD_\w+|EDITOR|VISUAL|HOME|XDG_CONFIG_HOME)\+?=/.test(text) && !isHarmlessVariable(text),
    ),
  );

/** A worktree in a temporary folder keeps its data in the repository from which it was made. */
const isWorktree = (folder: string, folders: WorkFolders) =>
  targetStatsOf(path.join(inPrivateTemp(folder, folders) ?? folder, '.git'))?.isFile() === true;

type GitFacts = Pick<AnalysedPart, 'git' | 'undoable' | 'checkout' | 'transfer' | 'signs'>;

/** `asWritten` says that no path or variable stands between the text and what runs. */
function gitFacts(
  git: GitCommand | undefined,
  asWritten: () => boolean,
  assignments: Word[],
  folders: WorkFolders,
): GitFacts {
  const { root } = folders;
  const repository = git && repositoryOf(git);
  const temporary = repository !== undefined && isTemporary(repository, folders);
  if (!git || (temporary && !isWorktree(repository, folders)))
    return { undoable: false, checkout: false, signs: false };
  const ours = temporary || (repository !== undefined && (isInside(root, repository) || isInside(repository, root)));
  const data = git.changes === 'data';
  return {
    git: git.changes === 'data' || git.changes === 'configuration' ? git.changes : undefined,
    undoable: data && ours && git.plain && asWritten() && canBeUndone(git, assignments),
    checkout: data && replacesFiles(git),
    transfer: transfer(git),
    signs: data && credentialUsers.sign.includes(git.subcommand),
  };
}

async function analysePart(part: Part, folders: WorkFolders, parts: Part[]): Promise<AnalysedPart> {
  const { root } = folders;
  const [name, ...args] = part.words;
  const program = programName(name);
  const git = program === 'git' ? gitCommand(args, part.folder) : undefined;
  const folder = git ? git.folder : part.folder;
  const redirected = part.redirect ? [{ word: part.redirect.file, access: part.redirect.access }] : [];
  const files = [...redirected, ...(git ? gitFiles(git) : namedFiles(program, args))];
  const fileUses = (
    await Promise.all(files.map((file) => fileUsesOf(file, folder ?? root, part.span, folders)))
  ).flat();

  const variables = part.variables.filter(({ text }) => !isHarmlessVariable(text));
  const unclear = isUnclear(part, git);
  const readOnly = !unclear && variables.length === 0 && showsReadOnly(part, git, fileUses, root);
  const asWritten = () => isSystemProgram(name) && variables.length === 0 && !steersGit(parts);

  return {
    span: part.span,
    ...wording(part, git, variables, unclear, root),
    fileUses,
    readOnly,
    inert: readOnly && isInert(part, fileUses, root),
    ...gitFacts(git, asWritten, git ? parts.flatMap((other) => other.variables) : [], folders),
    remote: /^(push|pull|fetch|clone|ls-remote)$/.test(git?.subcommand ?? ''),
    registry: registryUsedBy(byName(part.words)),
    risk: riskOf(part, git, files, folders),
    unclear,
    implied: part.implied ?? false,
    interactive: shells.has(program) && runsItsInput(part),
  };
}

export async function analyseCommand(command: string, folders: WorkFolders, start: Start): Promise<AnalysedPart[]> {
  const parts = await parseCommand(command, start);
  return Promise.all(parts.map((part) => analysePart(part, folders, parts)));
}
