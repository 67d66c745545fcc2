// What Sightline's data folder keeps of a folder's protected files. A record exists only while it watches or holds.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { readJsonFile } from '../../platform/json-file.ts';
import { isInside } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import { isClutter, protectedPart, unsearched } from './protected-names.ts';

const versionSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('file'), hash: z.string().regex(/^[0-9a-f]{64}$/), mode: z.int() }),
  z.object({ type: z.literal('link'), target: z.string() }),
  /** Too large, unreadable, or no plain file. There is no copy of it. */
  z.object({ type: z.literal('other'), stamp: z.string() }),
]);
export type Version = z.infer<typeof versionSchema>;

const recordSchema = z.object({
  root: z.string(),
  /** Changes at each write, so that a process can tell when another has written first. */
  revision: z.string(),
  /** The processes in which a command may be changing the folder, or that died while one was. */
  watchers: z.array(z.int()),
  /** Each protected file as the user last saw it. Links are resolved in all but the last name of each path. */
  seen: z.record(z.string(), versionSchema),
  /** The files that differ from that, each with the id of what it is now. */
  held: z.record(z.string(), z.string()),
  /** What is protected under another name, with who opens it: the targets of links, git's hooks and includes. */
  places: z.record(z.string(), z.enum(['agent', 'terminal', 'git'])),
  /** While a sandboxed command lives: git's control files from before it, by path and by identity. */
  control: z.array(z.string()).optional(),
});
export type HoldRecord = z.infer<typeof recordSchema>;

/** Two versions have the same id when their content and executable bit match. */
export function idOf(version: Version | undefined): string {
  if (!version) return 'absent';
  if (version.type === 'file') return `file ${version.hash}${version.mode & 0o100 ? ' x' : ''}`;
  return version.type === 'link' ? `link ${version.target}` : `other ${version.stamp}`;
}

const nameOf = (root: string) => hash('sha256', root).slice(0, 32);
const recordsIn = (home: string) => path.join(home, 'held', 'records');

export const recordFile = (home: string, root: string): string => path.join(recordsIn(home), `${nameOf(root)}.json`);
export const storeOf = (home: string, root: string): string => path.join(home, 'held', nameOf(root));
export const copiesOf = (home: string, root: string): string => path.join(storeOf(home, root), 'copies');

const parsed = new Map<string, { text: string; record: HoldRecord }>();

/** The result is shared, and must not be changed. */
export function readRecord(file: string): HoldRecord | undefined {
  try {
    if (!fs.existsSync(file)) return undefined;
    const text = fs.readFileSync(file, 'utf8');
    if (parsed.get(file)?.text !== text) parsed.set(file, { text, record: recordSchema.parse(JSON.parse(text)) });
    return parsed.get(file)?.record;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    const remedy = "Check this project's instructions, agent settings and git hooks yourself, then delete that file.";
    throw new Problem('held.damaged', `${file}, which says what is held here, cannot be read. ${remedy}`);
  }
}

/** Skips damaged records, so that one stops only the turns of its own project. */
export function allRecords(home: string): HoldRecord[] {
  const folder = recordsIn(home);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => {
    try {
      return readRecord(path.join(folder, name)) ?? [];
    } catch {
      return [];
    }
  });
}

/** Whether a scan of the folder takes in a file at this path, if there is one. */
export function covers({ root, places }: Pick<HoldRecord, 'root' | 'places'>, home: string, file: string): boolean {
  if (!isInside(root, file) || (isInside(root, home) && isInside(home, file))) return false;
  const named = protectedPart(root, file);
  const hidden = (top: string) =>
    path
      .relative(root, top)
      .split(path.sep)
      .some((name) => unsearched.has(name));
  const clear = (top: string, inner = file): boolean =>
    inner === top || (!isClutter(inner) && clear(top, path.dirname(inner)));
  const tops = Object.keys(places).filter((place) => isInside(place, file));
  return [...tops, ...(named && !hidden(named) ? [named] : [])].some((top) => clear(top));
}

const mostKept = 5000;
const schema = z.record(z.string(), z.enum(['unseen', 'displaced']));

/**
 * `unseen` was held and never accepted, so it is held again even when a later turn finds it in an older commit.
 * `displaced` was the user's own until git put a commit's in its place, as a stash does, so it may come back.
 */
type Standing = z.infer<typeof schema>[string];

const keyOf = (file: string, version: Version | undefined) => `${file}\n${idOf(version)}`;

export class PastVersions {
  readonly #file: string;
  #read?: Map<string, Standing>;
  #changed = false;

  constructor(root: string, home: string) {
    this.#file = path.join(storeOf(home, root), 'past.json');
  }

  of(file: string, version: Version | undefined): Standing | undefined {
    return this.#all.get(keyOf(file, version));
  }

  set(file: string, version: Version | undefined, standing: Standing | undefined): void {
    if (this.of(file, version) === standing) return;
    this.#changed = true;
    if (standing) this.#all.set(keyOf(file, version), standing);
    else this.#all.delete(keyOf(file, version));
  }

  save(): void {
    if (!this.#changed) return;
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#file, JSON.stringify(Object.fromEntries([...this.#all].slice(-mostKept))));
  }

  get #all(): Map<string, Standing> {
    this.#read ??= new Map(Object.entries(readJsonFile(this.#file, schema) ?? {}));
    return this.#read;
  }
}
