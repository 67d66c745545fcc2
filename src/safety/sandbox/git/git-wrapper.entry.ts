// The `git` of a sandboxed command. It runs the real git with the same rights, and keeps the sandbox's masks and
// read-only files from causing false reports or half-made changes.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { without } from '../../../platform/login-environment.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { shellQuoted } from '../../../platform/shell-programs.ts';
import { hasFlag, names, operands } from '../../shell/words.ts';
import { keepToRepository, replacePrograms, restoreHookEnvironment } from './children.ts';
import { applyConfigCopy, useConfigCopy } from './config-copy.ts';
import { callBroker, type Plan, signers, tokenVariable, transports, useVariable } from './contract.ts';
import { Invocation, Refusal, type Repository, runAttached, within } from './invocation.ts';
import { forgetsMasked, ignoreUntracked, trackedAmong, useReadOnlyIndex, useWritableIndex } from './masked-files.ts';
import { keepSecretsOutOfDiffs, noDiffs } from './secret-diffs.ts';
import { refuseUnlessWhole } from './whole-or-nothing.ts';

const printsFiles = names(`diff show log whatchanged reflog blame annotate grep range-diff format-patch diff-tree
  diff-index diff-files`);
const looksAtFiles = names('status diff grep blame annotate describe ls-files diff-index diff-files');
const changesIndex = names(`add stage commit checkout switch restore reset stash merge rebase pull cherry-pick revert am
  apply bisect rm mv update-index`);
const connects = names('push fetch pull ls-remote remote submodule');

function setsTracking({ subcommand, args }: Invocation): boolean {
  if (subcommand === 'branch') {
    const lists = hasFlag(args, '-l', '--list', '--contains', '--merged', '--no-merged', '--points-at');
    return hasFlag(args, '--set-upstream-to', '--unset-upstream') || (operands(args).length > 0 && !lists);
  }
  return /^(checkout|switch|push)$/.test(subcommand) || (connects.has(subcommand) && hasFlag(args, '--set-upstream'));
}

/** Has git start the bridge in place of each program that needs the user's credentials. */
function useBridges(git: Invocation, temp: string): void {
  const { bridges } = git.plan;
  for (const [format, name] of Object.entries(signers)) git.set(`gpg.${format}.program`, path.join(bridges, name));
  if (!connects.has(git.subcommand)) return;
  replacePrograms(git, temp, Object.fromEntries(transports.map((name) => [name, path.join(bridges, name)])));
  Object.assign(git.env, {
    GIT_SSH_COMMAND: shellQuoted(path.join(bridges, 'ssh')),
    GIT_SSH_VARIANT: 'ssh',
    [useVariable]: git.subcommand === 'push' ? 'push' : 'fetch',
  });
}

async function runIn(git: Invocation, repository: Repository, temp: string): Promise<number> {
  const { subcommand, args, plan } = git;
  const isWritable = (file: string) => (plan.open || within(plan.writable)(file)) && !within(plan.readOnly)(file);
  const writes = isWritable(repository.gitFolder);
  const stashLooks = subcommand === 'stash' && /^(show|list)$/.test(args[0]?.text ?? '');
  const reports =
    subcommand === 'commit' ? hasFlag(args, '--dry-run') : subcommand === 'status' && hasFlag(args, '-v', '--verbose');
  const prints = printsFiles.has(subcommand) || stashLooks || reports;
  const masked = git.maskedIn(repository);
  // `git rm --cached` of a masked file is harmless, but the skip-worktree mark would forbid it.
  const changes = changesIndex.has(subcommand) && !stashLooks && !forgetsMasked(git, masked);
  // When GIT_INDEX_FILE is set, as in a hook, the index must not be swapped for a copy.
  const tracked = masked.length > 0 && !git.env.GIT_INDEX_FILE ? trackedAmong(git, masked) : [];

  if (masked.length > 0) ignoreUntracked(git, masked, temp);
  // In an open sandbox with nothing masked, git can reach the credentials itself.
  if (git.env[tokenVariable] && !(plan.open && plan.masked.length === 0)) useBridges(git, temp);
  if (subcommand === 'worktree' && !plan.open) git.set('branch.autoSetupMerge', 'false');
  if (tracked.length > 0 && looksAtFiles.has(subcommand)) useReadOnlyIndex(git, repository, tracked, temp);
  const finish =
    tracked.length > 0 && changes && writes ? await useWritableIndex(git, repository, tracked, temp) : undefined;
  try {
    if (changes && (writes || subcommand === 'apply')) refuseUnlessWhole(git, repository);
    const tracks = writes && setsTracking(git) && !isWritable(path.join(repository.common, 'config'));
    const standIn =
      (tracks || prints) && useConfigCopy(git, repository, temp, prints ? noDiffs(git, repository, masked) : '');
    if (tracked.length > 0 && prints) keepSecretsOutOfDiffs(git, tracked);
    if (connects.has(subcommand)) restoreHookEnvironment(git, repository, temp);
    if (changes || tracks) keepToRepository(git, repository, temp);
    const exitCode = await git.run();
    if (standIn && tracks) await applyConfigCopy(git, repository, standIn);
    return exitCode;
  } finally {
    await finish?.();
  }
}

async function main(plan: Plan, nodeOptions: string, words: string[]): Promise<number> {
  const env = without(process.env, (name) => name === 'ELECTRON_RUN_AS_NODE' || name === 'NODE_OPTIONS');
  const git = new Invocation(plan, words, { ...env, ...(nodeOptions && { NODE_OPTIONS: nodeOptions }) });
  const repository = git.subcommand && git.findRepository();
  if (!repository) return runAttached(plan.git, words, git.original);
  git.expandAlias();
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'git-'));
  try {
    return await runIn(git, repository, temp);
  } catch (error) {
    const { message } = error as Error;
    const text = error instanceof Refusal ? message : prompt('git', 'failed', { why: message });
    fs.writeSync(2, `${text}\n`);
    await callBroker(plan, (broker, token) => broker.refused(token, text)).catch(() => {});
    return 1;
  } finally {
    fs.rmSync(temp, { recursive: true, force: true });
  }
}

const [planFile = '', nodeOptions = '', ...words] = process.argv.slice(2);
process.exit(await main(JSON.parse(fs.readFileSync(planFile, 'utf8')), nodeOptions, words));
