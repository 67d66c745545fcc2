import type { CredentialUse } from '../policy/actions.ts';
import type { GitCommand } from './git.ts';
import { hasFlag, names, operands, type Word } from './words.ts';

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
