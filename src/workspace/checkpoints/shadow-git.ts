// A git directory of Sightline's own, which holds the bytes of a project's files. It has no commits and no refs.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { fromBatch, fromNulList, type Git, GitFailure, gitWith, toNulList } from '../../platform/git.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Content } from './files.ts';

const settings = {
  'core.autocrlf': 'false',
  'core.fileMode': 'true',
  'core.symlinks': 'true',
  'core.ignoreCase': 'false',
  'core.protectNTFS': 'false',
  'core.compression': '1',
};
/** These outrank every .gitattributes, so that what is stored is the file's own bytes. */
const attributes = '* -text -eol -crlf -filter -ident -working-tree-encoding\n';
const neverWanted = ['node_modules/', '.venv/', '__pycache__/', '.DS_Store', '.sightline-*.tmp', ''].join('\n');

const batchSize = 5000;

export const versionOf = (mode: number, id: string): string => `${mode.toString(8)}:${id}`;
export const idOf = (version: string): string => version.slice(version.indexOf(':') + 1);

const headerOf = (bytes: Buffer) => Buffer.from(`blob ${bytes.length}\0`);

export const versionOfContent = ({ mode, bytes }: Content): string =>
  versionOf(mode, createHash('sha1').update(headerOf(bytes)).update(bytes).digest('hex'));

export async function folderSize(folder: string): Promise<number> {
  const entries = await fs.readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  let bytes = 0;
  for (const entry of entries.filter((found) => found.isFile())) {
    bytes += (await fs.stat(path.join(entry.parentPath, entry.name)).catch(() => undefined))?.size ?? 0;
  }
  return bytes;
}

export class ShadowGit {
  /** Never less than the folder's size, leaving aside what other processes have added. */
  bytes = 0;
  readonly #git: Git;
  readonly #folder: string;
  readonly #index: string;

  /** The caller must be the only user of the index `slot`. */
  constructor(folder: string, root: string, slot: number, signal: AbortSignal) {
    this.#folder = folder;
    this.#index = path.join(folder, `index-${slot}`);
    const env = {
      PATH: process.env.PATH,
      GIT_DIR: folder,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE: this.#index,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_FLUSH: '0',
    };
    const excludes = { 'core.excludesFile': path.join(root, '.git/info/exclude') };
    this.#git = gitWith({ cwd: root, env, settings: { ...settings, ...excludes }, seconds: 30, signal });
  }

  /** Laid out by hand, since two `git init` at once can fail each other. */
  async open(): Promise<void> {
    for (const name of ['objects/pack', 'refs', 'info']) {
      await fs.mkdir(path.join(this.#folder, name), { recursive: true, mode: 0o700 });
    }
    const files = { HEAD: 'ref: refs/heads/none\n', 'info/attributes': attributes, 'info/exclude': neverWanted };
    for (const [name, text] of Object.entries(files)) {
      await writeFileAtomic(path.join(this.#folder, name), text, { fsync: false });
    }
    await fs.rm(`${this.#index}.lock`, { force: true });
    await this.#git(['rev-parse', '--git-dir']);
    this.bytes = await folderSize(this.#folder);
  }

  async dropIndex(): Promise<void> {
    for (const file of [this.#index, `${this.#index}.lock`]) await fs.rm(file, { force: true });
  }

  /** A folder's name ends in a slash. */
  async ignoredAmong(names: string[]): Promise<string[]> {
    // The dot keeps a name such as `:(glob)*` a name. With its slash, a folder would match the rule for its contents.
    const asked = new Map(names.map((name) => [`./${name.replace(/\/$/, '')}`, name]));
    try {
      const output = await this.#git(['check-ignore', '--no-index', '-z', '--stdin'], toNulList([...asked.keys()]));
      return fromNulList(output).flatMap((name) => asked.get(name) ?? []);
    } catch (error) {
      if (error instanceof GitFailure && error.status === 1) return [];
      throw error;
    }
  }

  /** The files that may differ from their entries in the index. */
  async changed(): Promise<string[]> {
    return fromNulList(await this.#git(['diff-files', '--name-only', '-z']));
  }

  /** The id of each file in the index, or at least of those named. */
  async indexed(names: string[] = []): Promise<Map<string, string>> {
    const named = names.length > 50 ? [] : names;
    const output = await this.#git(['--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...named]);
    return new Map(fromNulList(output).map((line) => [line.slice(50), line.slice(7, 47)]));
  }

  /** Stores files through the index, and returns what `indexed` would. */
  async add(files: [name: string, stats: Stats][]): Promise<Map<string, string>> {
    const names = files.map(([name]) => name);
    // With this setting many files go into one pack, which is far quicker than a loose object each.
    const packed = names.length > 200 ? ['-c', 'core.bigFileThreshold=1'] : [];
    const args = [...packed, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    for (let at = 0; at < names.length; at += batchSize)
      await this.#git(args, toNulList(names.slice(at, at + batchSize)));
    for (const [, { size }] of files) this.bytes += size;
    return this.indexed(names);
  }

  async remove(names: string[]): Promise<void> {
    if (names.length > 0) await this.#git(['update-index', '--force-remove', '-z', '--stdin'], toNulList(names));
  }

  /** Writes a loose object without git, which saves two processes on every edit. */
  async put(content: Content): Promise<string> {
    const version = versionOfContent(content);
    const id = idOf(version);
    const file = path.join(this.#folder, 'objects', id.slice(0, 2), id.slice(2));
    if (await fs.stat(file).catch(() => undefined)) return version;
    const packed = await promisify(deflate)(Buffer.concat([headerOf(content.bytes), content.bytes]), { level: 1 });
    await fs.mkdir(path.dirname(file), { recursive: true });
    await writeFileAtomic(file, packed, { fsync: false });
    this.bytes += packed.length;
    return version;
  }

  async read(versions: string[], which?: 'existing'): Promise<Map<string, Content>> {
    const output = await this.#git(['cat-file', '--batch'], versions.map((version) => `${idOf(version)}\n`).join(''));
    const contents = new Map<string, Content>();
    for (const [at, bytes] of fromBatch(output, versions.length).entries()) {
      const version = versions[at] ?? '';
      if (!bytes && which) continue;
      if (!bytes) throw new Problem('checkpoint.gone', 'The checkpoints of these changes have been deleted.');
      contents.set(version, { mode: Number.parseInt(version, 8), bytes });
    }
    return contents;
  }

  /** Deletes every other object, and all indexes. No other process may have the folder open. */
  async keepOnly(ids: string[]): Promise<void> {
    const objects = path.join(this.#folder, 'objects');
    const found = await this.#git(['cat-file', '--batch-check=%(objectname)'], ids.map((id) => `${id}\n`).join(''));
    const present = found.toString().replace(/^.* missing\n/gm, '');
    const pack =
      present && `${await this.#git(['pack-objects', '-q', path.join(objects, 'pack/pack')], present)}`.trim();
    const remove = async (folder: string, doomed: (name: string) => boolean) => {
      for (const name of (await fs.readdir(folder)).filter(doomed)) {
        await fs.rm(path.join(folder, name), { recursive: true, force: true });
      }
    };
    // Indexes go first, so that a kill leaves none that names a deleted object.
    await remove(this.#folder, (name) => name.startsWith('index-'));
    await remove(objects, (name) => name !== 'pack');
    await remove(path.join(objects, 'pack'), (name) => !pack || !name.includes(pack));
    this.bytes = await folderSize(this.#folder);
  }
}
