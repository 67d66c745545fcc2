// The sandbox can only guard files that exist. One that a command creates to control git is moved out of git's way.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromNulList, gitIn, lineIfAny } from '../../platform/git.ts';
import { loginEnvironment } from '../../platform/login-environment.ts';
import { isInside, resolvePath, statsOf } from '../../platform/paths.ts';
import { packageCaches } from '../sandbox/package-caches.ts';
import { readSmallFile } from '../secrets/secret-files.ts';
import { gitFolderOf, type Survey } from './protected-paths.ts';
import { entriesOf } from './scan.ts';

/** What `git init`, `clone`, `worktree`, `submodule` and `lfs` write. None of it makes git run a program. */
const inertKey = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree)',
    'core\\.(autocrlf|eol|longpaths|sharedrepository|sparsecheckout(cone)?)',
    'extensions\\.\\w+|index\\.sparse|user\\.(name|email)|commit\\.gpgsign|init\\.defaultbranch',
    'pull\\.(rebase|ff)|push\\.(default|autosetupremote)|gc\\.auto|receive\\.denynonfastforwards',
    'remote\\..+\\.(url|pushurl|fetch|tagopt|mirror|promisor|partialclonefilter|gh-resolved)',
    'branch\\..+\\.(remote|pushremote|merge|rebase|vscode-merge-base)',
    'submodule\\.(.+\\.)?(url|active|branch|recurse|alternatelocation|alternateerrorstrategy)',
    'lfs\\.(repositoryformatversion|.+\\.(access|locksverify))',
  ].join('|')})$`,
);
const inertUpdate = /^submodule\..+\.update\n(checkout|rebase|merge|none)$/;
/** Git LFS installs this in a clone. */
const lfsHook =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo >&2|printf >&2 "\\n%s\\n\\n") "([\w\s'.,/()-]|\\n)*"; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n?$/;

const git = gitIn('/', {}, {}, 5);
const settingsIn = async (file: string) => fromNulList(await git(['config', '--file', file, '--list', '-z']));

async function template(name: string): Promise<string[]> {
  const folder =
    (await loginEnvironment()).GIT_TEMPLATE_DIR ?? (await lineIfAny(git(['config', '--path', 'init.templateDir'])));
  return folder ? [path.join(folder, name)] : [];
}

async function isInertConfig(file: string): Promise<boolean> {
  const active = (await settingsIn(file)).filter(
    (entry) => !inertKey.test(entry.split('\n', 1)[0] ?? '') && !inertUpdate.test(entry),
  );
  if (active.length === 0) return true;
  // A new worktree gets a copy of the main one's settings.
  const origins = inWorktrees(file) ? [path.resolve(file, '../../../config.worktree')] : await template('config');
  const copied = (await Promise.all(origins.filter(fs.existsSync).map(settingsIn))).flat();
  return active.every((entry) => copied.includes(entry));
}

async function areInertHooks(folder: string): Promise<boolean> {
  const hooks = fs.readdirSync(folder).filter((name) => !name.endsWith('.sample'));
  const [origin] = hooks.length > 0 ? await template('hooks') : [];
  return hooks.every((name) => {
    const hook = path.join(folder, name);
    const text = readSmallFile(hook);
    const model = origin && path.join(origin, name);
    // What a link leads to could be changed later.
    if (!statsOf(hook)?.isFile()) return model !== undefined && resolvePath('/', hook) === resolvePath('/', model);
    return (
      lfsHook.test(text) ||
      (model !== undefined && fs.existsSync(model) && fs.readFileSync(model).equals(fs.readFileSync(hook)))
    );
  });
}

const inWorktrees = (file: string) => path.basename(path.resolve(file, '../..')) === 'worktrees';

/** A pointer may lead to data that is checked here, or be that of a worktree of a repository out of a command's reach. */
async function isInertPointer(file: string, reach: string[]): Promise<boolean> {
  const data = gitFolderOf(file);
  if (reach.some((folder) => isInside(folder, data))) return true;
  const back = readSmallFile(path.join(data, 'gitdir')).trim();
  const scratch = /^sightline-\w{6}[\\/]/.test(path.relative(resolvePath('/', os.tmpdir()), data));
  const writable = scratch || packageCaches(await loginEnvironment()).some((cache) => isInside(cache, data));
  return back !== '' && path.resolve(data, back) === file && !writable;
}

/** A new repository is ordinary work. Its hooks and configuration are not, if they could run something. */
async function isInert(file: string, stats: fs.Stats, reach: string[]): Promise<boolean> {
  const name = path.basename(file);
  if (name.toLowerCase() === '.git') return isInertPointer(file, reach);
  if (name === 'hooks' && stats.isDirectory()) return areInertHooks(file);
  if (!stats.isFile()) return false;
  if (name === 'config' || name === 'config.worktree') return isInertConfig(file);
  if (name !== 'commondir') return name === 'gitdir';
  // It is empty for a moment while `git worktree add` writes it.
  const common = resolvePath(path.dirname(file), readSmallFile(file).trim());
  return inWorktrees(file) && (stats.size === 0 || common === path.resolve(file, '../../..'));
}

/** It stays the same when the user moves a repository. */
const identityOf = ({ dev, ino, birthtimeMs }: fs.Stats) => `${dev} ${ino} ${birthtimeMs}`;

/** Lists the control files that exist now, which `planted` later takes for the user's own. */
export function controlNow({ control, paths }: Survey): string[] {
  const files = control.flatMap((file) => {
    const stats = statsOf(file);
    // Without a creation time, a new file could pass for a deleted one whose inode it has reused.
    return stats ? [file, ...(stats.birthtimeMs > 0 ? [identityOf(stats)] : [])] : [];
  });
  return [...files, ...paths.git.map((folder) => `data ${folder}`)];
}

const lastChange = (file: string, stats: fs.Stats) =>
  Math.max(stats.ctimeMs, ...(stats.isDirectory() ? entriesOf(file) : []).map((inner) => statsOf(inner)?.ctimeMs ?? 0));

/** The change time at which each file was found harmless. This saves asking git at every poll. */
const cleared = new Map<string, number>();

/**
 * The control files that are new since `before` and could make git run something. One that changed after `until`
 * cannot be a command's.
 */
export async function planted(root: string, { control }: Survey, before: string[], until: number): Promise<string[]> {
  const reach = [root, ...before.flatMap((entry) => (entry.startsWith('data ') ? [entry.slice('data '.length)] : []))];
  const found = [];
  for (const file of control) {
    const stats = before.includes(file) ? undefined : statsOf(file);
    if (!stats || before.includes(identityOf(stats)) || !reach.some((folder) => isInside(folder, file))) continue;
    const changed = lastChange(file, stats);
    if (changed > until || cleared.get(file) === changed) continue;
    if (!(await isInert(file, stats, reach).catch(() => !statsOf(file)))) found.push(file);
    else if (Date.now() - changed > 2000 && path.basename(file) !== '.git') cleared.set(file, changed);
  }
  // Moving a planted pointer is enough. What it leads to may be the user's own.
  const pointers = found.filter((file) => /^(\.git|commondir)$/i.test(path.basename(file)));
  return pointers.length > 0 ? pointers : found;
}

/** Moves a file or a folder into `folder`, under its path in the project. */
export function setAside(root: string, file: string, folder: string): void {
  const place = path.join(folder, path.relative(isInside(root, file) ? root : path.parse(file).root, file));
  fs.mkdirSync(path.dirname(place), { recursive: true, mode: 0o700 });
  // A command may have taken away the right to change the folder.
  const { mode } = fs.statSync(path.dirname(file));
  if ((mode & 0o700) !== 0o700) fs.chmodSync(path.dirname(file), mode | 0o700);
  const stats = fs.lstatSync(file);
  if (stats.isDirectory()) fs.chmodSync(file, stats.mode | 0o700);
  try {
    fs.renameSync(file, place);
  } catch {
    const filter = (inner: string) => !statsOf(inner)?.isFIFO() && !statsOf(inner)?.isSocket();
    fs.cpSync(file, place, { recursive: true, verbatimSymlinks: true, filter });
    fs.rmSync(file, { recursive: true, force: true });
  }
}
