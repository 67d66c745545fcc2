// The memories of one project and of the user, as files in Sightline's folder, which no tool or command can reach.
//
//   memory/user/*.md                       kept, for every project
//   memory/projects/NAME-HASH/*.md         kept, for one project and its worktrees
//   proposed/*.md, in either               waiting for the user
//   .dropped/, in either of those          dropped in the last week, so that this can be undone
//   .decided, in either                    hashes of what has been proposed or dropped, so that it is not proposed again
import { hash, randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { awaitLock } from '../ledger/file-lock.ts';
import { readTextFile } from '../platform/json-file.ts';
import { namesIn, targetStatsOf } from '../platform/paths.ts';
import type { Memory, MemoryList } from '../protocol/commands/memory.ts';
import { type MemoryScope, memoryScopeSchema } from '../protocol/events/memory.ts';
import { causeOf, describeProblem, Problem } from '../protocol/problem.ts';
import { type Contents, memoryFileText, readMemoryFile } from './memory-file.ts';
import { gistOf, slugOf } from './words.ts';

type Place = Pick<Memory, 'scope' | 'state'>;
type Broken = MemoryList['broken'][number];
/** `stamp` changes whenever the file does. */
type Entry = Place & { file: string; stamp: string; savedAt: number; problem?: string };

/** Says that this process has changed a memory, or something `elsewhere` that bears on one. */
export const memoryChanges = new EventEmitter<{ change: [elsewhere?: boolean] }>().setMaxListeners(0);

const places = memoryScopeSchema.options.flatMap((scope): Place[] => [
  { scope, state: 'kept' },
  { scope, state: 'proposed' },
]);
/** What editors, file managers and an atomic write leave lying about. */
const litter = /^[.#~]|~$|\.(sw.|bak|tmp|orig|\d+)$|^(thumbs\.db|desktop\.ini)$/i;
const undoMs = 7 * 24 * 3_600_000;
/** Every step reads the memories, so a file is parsed again only when it has changed. */
const parsed = new Map<string, { stamp: string; contents?: Contents }>();

export class MemoryStore {
  readonly folders: Record<MemoryScope, string>;
  readonly #home: string;

  /** `project` is the project's own folder, also for a session in a worktree. */
  constructor(home: string, project: string) {
    const name = `${slugOf(path.basename(project))}-${hash('sha256', project).slice(0, 12)}`;
    this.#home = home;
    this.folders = { project: path.join(home, 'memory', 'projects', name), user: path.join(home, 'memory', 'user') };
  }

  /** Changes whenever `read` would give something else. */
  stamp(): string {
    return JSON.stringify(this.#entries());
  }

  /** Newest first. A file that cannot be read costs only itself. */
  async read(): Promise<{ memories: Memory[]; broken: Broken[] }> {
    const [memories, broken]: [Memory[], Broken[]] = [[], []];
    for (const { file, stamp, savedAt, problem, ...place } of this.#entries()) {
      try {
        if (problem) throw new Problem('file.invalid', problem);
        if (parsed.get(file)?.stamp !== stamp) {
          await yieldToOthers();
          parsed.set(file, { stamp, contents: await readMemoryFile(file, savedAt) });
        }
        const { contents } = parsed.get(file) ?? {};
        if (contents) memories.push({ ...contents, ...place, file, id: path.parse(file).name });
      } catch (error) {
        broken.push({ file, problem: describeProblem(error).message });
      }
    }
    // Files that were named by hand may share a name.
    for (const namesakes of Map.groupBy(memories, ({ id }) => id).values())
      if (namesakes.length > 1) for (const one of namesakes) one.id = path.relative(this.#home, one.file);
    return { memories: memories.sort((a, b) => b.at - a.at), broken };
  }

  /** Stores a proposal, unless a memory says the same or the user has had this one before. */
  propose(contents: Contents, state: Memory['state']): Promise<{ memory?: Memory; isNew: boolean }> {
    return this.#changing((memories) => {
      const twin = twinOf(contents.text, memories);
      const gist = gistOf(contents.text);
      if (twin || memoryScopeSchema.options.some((scope) => readTextFile(this.#decided(scope))?.includes(gist)))
        return { memory: twin, isNew: false };
      const memory = this.#create(contents, { scope: 'project', state });
      this.#markDecided(memory);
      return { memory, isNew: true };
    });
  }

  /** Keeps what the user has written. A memory that says the same is kept in its place, in the wider scope of the two. */
  add(text: string, scope: MemoryScope): Promise<Memory> {
    return this.#changing((memories) => {
      const twin = twinOf(text, memories);
      if (!twin) return this.#create({ text, at: Date.now() }, { scope, state: 'kept' });
      const isKept = twin.state === 'kept';
      return this.#replace(twin, {
        ...(!isKept && { text, caution: undefined }),
        state: 'kept',
        scope: isKept && twin.scope === 'user' ? 'user' : scope,
      });
    });
  }

  /** `changes` gets the memory as it is now, and no other process changes it meanwhile. */
  update(id: string, changes: (memory: Memory) => Partial<Memory> | Promise<Partial<Memory>>): Promise<Memory> {
    return this.#changing(async (memories) => {
      const memory = withId(id, memories);
      const changed = await changes(memory);
      if (changed.text !== undefined && gistOf(changed.text) !== gistOf(memory.text)) {
        expectNoTwin(changed.text, memories);
        this.#markDecided(memory);
      }
      return this.#replace(memory, changed);
    });
  }

  drop(id: string): Promise<void> {
    return this.#changing((memories) => {
      const memory = withId(id, memories);
      this.#markDecided(memory);
      const dropped = this.#dropped(memory, id);
      fs.mkdirSync(path.dirname(dropped), { recursive: true });
      fs.renameSync(memory.file, dropped);
      fs.lutimesSync(dropped, new Date(), new Date());
    });
  }

  /** Where a memory was before it was dropped, for as long as that can be undone. */
  droppedFrom(id: string): Place | undefined {
    return places.find((one) => fs.existsSync(this.#dropped(one, id)));
  }

  /** Undoes a drop. */
  restore(id: string): Promise<Memory> {
    return this.#changing(async (memories) => {
      const place = this.droppedFrom(id);
      const contents = place && (await readMemoryFile(this.#dropped(place, id), Date.now()));
      if (!contents) throw new Problem('memory.unknown', 'That memory cannot be brought back any more. Add it again.');
      expectNoTwin(contents.text, memories);
      const name = path.basename(id) === id ? id : path.parse(id).name;
      const file = path.join(this.#folder(place), `${name}.md`);
      move(this.#dropped(place, id), file);
      return { ...contents, ...place, id, file };
    });
  }

  /** Notes that a session has pinned these words, and returns the other sessions that have. Only a hash is stored. */
  notePin(text: string, sessionId: string): string[] {
    const [file, gist] = [path.join(this.folders.project, '.pinned'), gistOf(text)];
    const sessions = (readTextFile(file) ?? '')
      .split('\n')
      .flatMap((line) => (line.startsWith(gist) ? line.slice(gist.length).trim() : []));
    if (!sessions.includes(sessionId)) appendLine(file, `${gist} ${sessionId}`);
    return sessions.filter((id) => id !== sessionId);
  }

  async #changing<Result>(work: (memories: Memory[]) => Result | Promise<Result>): Promise<Result> {
    const release = await awaitLock(this.#home, 'memory');
    try {
      this.#forgetDropped();
      return await work((await this.read()).memories);
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw new Problem('memory.write', `The memory could not be saved: ${causeOf(error)}.`);
    } finally {
      release();
      memoryChanges.emit('change');
    }
  }

  #folder({ scope, state }: Place): string {
    return path.join(this.folders[scope], state === 'proposed' ? 'proposed' : '');
  }

  #dropped(place: Place, id: string): string {
    return path.join(this.#folder(place), '.dropped', `${id.replace(/[/\\]/g, '+')}.md`);
  }

  #forgetDropped(): void {
    for (const folder of places.map((place) => path.join(this.#folder(place), '.dropped')))
      for (const file of namesIn(folder).map((name) => path.join(folder, name)))
        if (fs.lstatSync(file).mtimeMs < Date.now() - undoMs) fs.rmSync(file, { force: true });
  }

  #decided(scope: MemoryScope): string {
    return path.join(this.folders[scope], '.decided');
  }

  #markDecided({ scope, text }: Memory): void {
    appendLine(this.#decided(scope), gistOf(text));
  }

  #create(contents: Contents, place: Place): Memory {
    const id = `${slugOf(contents.text)}-${randomBytes(3).toString('hex')}`;
    const file = path.join(this.#folder(place), `${id}.md`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    writeFileAtomic.sync(file, memoryFileText(contents));
    return { ...contents, ...place, id, file };
  }

  /** The words are saved before the file moves, so that a crash between the two never keeps the wrong ones. */
  #replace(before: Memory, changes: Partial<Memory>): Memory {
    const after = { ...before, ...changes, keptByMode: undefined };
    const file = path.join(this.#folder(after), path.basename(before.file));
    writeFileAtomic.sync(before.file, memoryFileText(after));
    if (file !== before.file) move(before.file, file);
    return { ...after, file };
  }

  #entries(): Entry[] {
    return places.flatMap((place): Entry[] => {
      const folder = this.#folder(place);
      try {
        if (!fs.statSync(folder, { throwIfNoEntry: false })) return [];
        const names = fs.readdirSync(folder).filter((name) => !litter.test(name) && name !== 'proposed');
        return names.sort().map((name) => ({ ...place, ...entryAt(path.join(folder, name)) }));
      } catch (error) {
        const problem = `${folder} cannot be read: ${causeOf(error, 'it')}.`;
        return [{ ...place, file: folder, stamp: '', savedAt: 0, problem }];
      }
    });
  }
}

function entryAt(file: string): Omit<Entry, keyof Place> {
  const stats = targetStatsOf(file);
  const cause =
    (!stats &&
      fs.lstatSync(file, { throwIfNoEntry: false }) &&
      'is a link that leads nowhere. Mend it, or delete it') ||
    (stats?.isDirectory() && 'is a folder, and those are not read. Move its files up') ||
    (!/\.(md|txt)$/i.test(file) && 'is not read, since its name does not end in .md or .txt');
  return {
    file,
    stamp: [stats?.ino, stats?.size, stats?.ctimeMs].join(),
    savedAt: Math.round(stats?.mtimeMs ?? 0),
    problem: cause ? `${file} ${cause}.` : undefined,
  };
}

function move(from: string, to: string): void {
  if (fs.existsSync(to)) throw new Problem('memory.exists', `${to} is in the way. Give that file another name.`);
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
}

function appendLine(file: string, line: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `${line}\n`);
}

function twinOf(text: string, memories: Memory[]): Memory | undefined {
  const gist = gistOf(text);
  const twins = memories.filter((memory) => gistOf(memory.text) === gist);
  return twins.find(({ state }) => state === 'kept') ?? twins[0];
}

function expectNoTwin(text: string, memories: Memory[]): void {
  const twin = twinOf(text, memories);
  if (twin) throw new Problem('memory.duplicate', `Another memory says that already: “${twin.text}”`);
}

export function withId(id: string, memories: Memory[]): Memory {
  const memory = memories.find((one) => one.id === id);
  if (!memory)
    throw new Problem('memory.unknown', 'That memory is no longer there. It may have been dropped elsewhere.');
  return memory;
}
