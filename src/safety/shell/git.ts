// What a git command does to the repository, and whether it needs the working files or the user's credentials.
import fs from 'node:fs';
import path from 'node:path';
import { repositoryRoot } from '../../platform/repository.ts';
import type { CredentialUse } from '../policy/actions.ts';
import { readSmallFile } from '../secrets/secret-files.ts';
import { enter } from './parse.ts';
import { afterOptions, hasFlag, names, operands, optionValues, type Word } from './words.ts';

export interface GitCommand {
  subcommand: string;
  args: Word[];
  folder: string | undefined;
  /** It has no option before the subcommand that could change what git runs. */
  plain: boolean;
  /** What it changes: nothing, working files only, the repository's data, or its configuration. */
  changes: 'nothing' | 'files' | 'data' | 'configuration';
}

const readers = names(`status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree
  cat-file show-ref show-branch for-each-ref merge-base name-rev diff-tree diff-files diff-index range-diff cherry
  check-ignore check-attr check-ref-format count-objects whatchanged version var`);
const leaveDataAlone = names('apply archive format-patch clean ls-remote help fsck merge-file diff-pairs');
const harmlessSetting =
  /^((color|advice)\.[\w.]+=|core\.quotepath=|user\.(name|email)=|init\.defaultbranch=|merge\.conflictstyle=|(core\.pager|pager\.\w+)=(cat|false)?$|(core|sequence)\.editor=(true|:)$)/i;
const harmlessOption = /^(--no-pager|-P|--no-optional-locks|--literal-pathspecs|--version|-C|-c)$/;

function onlyLooks(subcommand: string, written: Word[]): boolean {
  // `--sort -committerdate` holds no flags.
  const args = written.filter((_, at) => !/^--(sort|format)$/.test(written[at - 1]?.text ?? ''));
  const [first, second] = operands(args).map(({ text }) => text);
  switch (subcommand) {
    case '':
      return true;
    case 'branch':
    case 'tag':
      if (hasFlag(args, '-d', '-D', '-m', '-M', '-c', '-C', '-u', '-f', '--delete', '--move', '--copy')) return false;
      if (hasFlag(args, '--set-upstream-to', '--unset-upstream', '--edit-description')) return false;
      if (!first || (subcommand === 'tag' && /^-n\d*$/.test(args[0]?.text ?? ''))) return true;
      return hasFlag(args, '-l', '--list', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at');
    case 'stash':
    case 'notes':
    case 'worktree':
      return args[0]?.text === 'list' || args[0]?.text === 'show';
    case 'remote':
      return !first || first === 'get-url' || first === 'show';
    case 'submodule':
      return !first || first === 'status' || first === 'summary';
    case 'bisect':
      return first === 'log';
    case 'lfs':
      return first === 'ls-files' || first === 'status';
    case 'reflog':
      return !['expire', 'delete', 'drop', 'write'].includes(first ?? '');
    case 'symbolic-ref':
      return !second && !hasFlag(args, '-d', '--delete');
    case 'config':
      if (hasFlag(args, '--unset', '--unset-all', '--add', '--edit', '-e', '--remove-section')) return false;
      if (first === 'get' || first === 'list' || hasFlag(args, '--get', '--get-all', '--get-regexp', '--list', '-l'))
        return true;
      return second === undefined && first !== 'edit';
    case 'clean':
      return hasFlag(args, '-n', '--dry-run');
    case 'apply':
      return hasFlag(args, '--check', '--stat') && !hasFlag(args, '--apply');
    default:
      return readers.has(subcommand);
  }
}

function changes(subcommand: string, args: Word[]): GitCommand['changes'] {
  if (onlyLooks(subcommand, args)) {
    const writes =
      hasFlag(args, '--output', '--ext-diff', '--open-files-in-pager') ||
      (subcommand === 'grep' && hasFlag(args, '-O'));
    return writes ? 'files' : 'nothing';
  }
  // It may start a viewer, or be an alias, but it needs no more rights than any program has.
  if (args.length === 1 && /^(-h|--help)$/.test(args[0]?.text ?? '')) return 'files';
  if (subcommand === 'config' || (subcommand === 'remote' && !/^(update|prune)$/.test(args[0]?.text ?? '')))
    return 'configuration';
  return leaveDataAlone.has(subcommand) && !hasFlag(args, '--index', '--cached', '--3way', '-3') ? 'files' : 'data';
}

/** `words` are those after `git`. */
export function gitCommand(words: Word[], start: string | undefined): GitCommand {
  const [name, ...args] = afterOptions(words, '-C -c --git-dir --work-tree --namespace --config-env');
  const options = words.slice(0, name ? words.indexOf(name) : undefined);
  const subcommand = name?.text ?? '';
  return {
    subcommand,
    args,
    folder: optionValues(options, '-C').reduce(enter, start),
    plain:
      options.every(({ text }, at) => harmlessOption.test(text) || /^-[cC]$/.test(options[at - 1]?.text ?? '')) &&
      optionValues(options, '-c').every(({ text, dynamic }) => !dynamic && harmlessSetting.test(text)),
    changes: changes(subcommand, args),
  };
}

/** The folder of the repository that it works on, which `clone` and `init` may name. */
export function repositoryOf({ subcommand, args, folder }: GitCommand): string | undefined {
  const given = operands(args, '-b --branch --depth --filter');
  const plain = args.every(({ text }) => !/^--(sep|templ|conf|upload)|^-[cu]/.test(text));
  const target = subcommand === 'init' || (subcommand === 'clone' && given.length > 1) ? given.at(-1) : undefined;
  return target && plain ? enter(folder, target) : folder;
}

export function overwritesRemote({ subcommand, args }: GitCommand): boolean {
  if (subcommand !== 'push') return false;
  const forced = hasFlag(args, '-f', '-d', '--force', '--force-with-lease', '--mirror', '--delete', '--prune');
  return forced || operands(args).some(({ text }) => /^[+:]./.test(text));
}

function isBranch(name: string, folder: string | undefined): boolean {
  const top = folder && repositoryRoot(folder);
  if (!top || /(^|\/)\./.test(name)) return false;
  const ref = `refs/heads/${name}`;
  const read = (file: string) => readSmallFile(path.join(top, '.git', file));
  return read(ref) !== '' || read('packed-refs').includes(` ${ref}\n`);
}

/** The files that a `checkout` names. A first word is a branch or a commit, unless only a file has that name. */
export function checkedOutFiles({ args, folder }: GitCommand): Word[] {
  const end = args.findIndex(({ text }) => text === '--');
  if (end >= 0) return args.slice(end + 1);
  const isFile = ({ text, glob }: Word) =>
    glob || /^:|\*/.test(text) || (fs.existsSync(path.resolve(folder ?? '/', text)) && !isBranch(text, folder));
  const given = operands(args, '-b -B --orphan');
  return hasFlag(args, '-b', '-B', '--orphan') ? given.slice(1) : given.filter((word, at) => at > 0 || isFile(word));
}

export function discardsWork(git: GitCommand): boolean {
  const { subcommand, args } = git;
  const forced = hasFlag(args, '-f', '--force');
  switch (subcommand) {
    case 'reset':
      return hasFlag(args, '--hard');
    case 'clean':
      return !hasFlag(args, '-n', '--dry-run');
    case 'restore':
      return !hasFlag(args, '-S', '--staged') || hasFlag(args, '-W', '--worktree');
    case 'checkout':
      return forced || checkedOutFiles(git).length > 0 || hasFlag(args, '-p', '--patch', '--pathspec-from-file');
    case 'switch':
      return forced || hasFlag(args, '--discard-changes');
    case 'stash':
      return args[0]?.text === 'drop' || args[0]?.text === 'clear';
    case 'branch':
      return hasFlag(args, '-D') || (forced && hasFlag(args, '-d', '--delete'));
    case 'rm':
      return forced && !hasFlag(args, '--cached');
    case 'reflog':
      return /^(expire|delete|drop)$/.test(args[0]?.text ?? '');
    case 'gc':
      return args.some(({ text }) => /^--prune=(now|all)$/.test(text));
    case 'prune':
    case 'filter-branch':
    case 'filter-repo':
      return true;
    case 'checkout-index':
      return forced;
    case 'worktree':
    case 'submodule':
      return forced && args[0]?.text !== 'add';
    default:
      return false;
  }
}

/** Whatever their arguments, the reflog or a checkpoint can take these back. */
const alwaysUndoable = names(`add stage commit mv merge rebase cherry-pick revert am apply bisect rerere update-index
  write-tree commit-tree hash-object merge-tree mktree`);
const keepWorkingFiles = names(`add stage commit branch tag fetch push remote ls-remote init clone notes worktree gc
  update-ref symbolic-ref update-index write-tree commit-tree hash-object merge-tree mktree reflog prune repack`);

/** The subcommands that may lead to each use. */
export const credentialUsers: Record<CredentialUse, string[]> = {
  push: ['push'],
  fetch: ['fetch', 'pull', 'ls-remote'],
  sign: ['commit', 'tag', 'merge', 'rebase', 'cherry-pick', 'revert', 'am', 'pull', 'commit-tree'],
};

const printsRevision =
  /^\$\(git (rev-list|rev-parse|merge-base|describe|symbolic-ref|branch --show-current)\b[^;&|$`]*\)$/;

/** Whether a word is what git prints for a commit or a branch, or a variable that is only ever set to that. */
function isRevision(text: string, assignments: Word[]): boolean {
  const name = /^\$\{?(\w+)\}?$/.exec(text)?.[1];
  const values = assignments.flatMap((word) =>
    word.text.startsWith(`${name}=`) ? word.text.replace(/^\w+=/, '') : [],
  );
  return name ? values.length > 0 && values.every((value) => printsRevision.test(value)) : printsRevision.test(text);
}

/** Whether a word that is only known at run time could be an option such as `--hard`. Messages and new names cannot. */
const mayHideOption = (args: Word[], assignments: Word[]) =>
  args.some(
    ({ text, dynamic }, at) =>
      dynamic &&
      /^[-$`]/.test(text) &&
      !text.startsWith('--message=') &&
      !isRevision(text, assignments) &&
      !/^(-a?m|--message|-b|-c|--create)$/.test(args[at - 1]?.text ?? '') &&
      !args.slice(0, at).some((earlier) => earlier.text === '--'),
  );

/** Whether a git command is local and can be undone. `discardsWork` catches the forms that lose work. */
export function canBeUndone({ subcommand, args }: GitCommand, assignments: Word[]): boolean {
  if (alwaysUndoable.has(subcommand) || (subcommand === 'reset' && hasFlag(args, '--soft'))) return true;
  if (mayHideOption(args, assignments)) return false;
  const verb = operands(args)[0]?.text ?? '';
  switch (subcommand) {
    case 'reset':
    case 'restore':
    case 'rm':
    case 'stash':
      return true;
    case 'checkout':
      return !hasFlag(args, '-B');
    case 'switch':
      return !hasFlag(args, '-C', '--force-create');
    case 'branch':
      return !hasFlag(args, '-f', '--force', '-M', '-C');
    case 'tag':
      return !hasFlag(args, '-d', '--delete', '-f', '--force');
    case 'init':
      return !hasFlag(args, '--template', '--separate-git-dir');
    case 'notes':
      return verb === 'add' || verb === 'append';
    case 'worktree':
      return verb === 'remove' || (verb === 'add' && !hasFlag(args, '-B'));
    default:
      return false;
  }
}

/** Whether it may replace or remove working files, instruction files among them. An alias may do anything. */
export function replacesFiles({ subcommand, args }: GitCommand): boolean {
  switch (subcommand) {
    case 'checkout':
    case 'switch':
      return !hasFlag(args, '-b', '-c', '--create') || operands(args, '-b -c --create').length > 0;
    case 'reset':
      return hasFlag(args, '--hard', '--merge', '--keep');
    case 'restore':
      return !hasFlag(args, '-S', '--staged') || hasFlag(args, '-W', '--worktree');
    case 'rm':
    case 'apply':
      return !hasFlag(args, '--cached');
    case 'stash':
      return !/^(drop|clear|create|store)$/.test(args[0]?.text ?? '');
    default:
      return !keepWorkingFiles.has(subcommand);
  }
}

export function transfer({ subcommand, args }: GitCommand): 'push' | 'fetch' | undefined {
  if (args.length === 1 && hasFlag(args, '-h', '--help')) return undefined;
  if (subcommand === 'push') return 'push';
  const form = `${subcommand} ${operands(args)[0]?.text}`;
  const fetches = /^(remote (update|prune)|submodule (update|add))$/.test(form);
  return fetches || credentialUsers.fetch.includes(subcommand) ? 'fetch' : undefined;
}
