import path from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { displayPath, isInside } from '../platform/paths.ts';
import { topOf } from '../platform/repository.ts';
import { SeenFiles } from '../safety/held-files/seen-files.ts';
import { flagField, listField, parseMarkdown } from './front-matter.ts';
import { type Loaded, load, type Reading, type Source, tokensOf } from './loading.ts';
import { filesOf, foldersDown, instructionsIn, type Place, placesOf } from './places.ts';

const mostCharacters = 64_000;
const deepestImport = 4;
const code = /^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|`[^`\n]*`/gm;
const imported = /(?<![^\s(*])@((?:\\ |[^\s])*[^\s.,;:!?)*])/g;
/** Tells an import from a person, a package or a decorator, such as `@alice`, `@types/node` or `@app.route`. */
const fileLike = /^(\.\.?|~)\/|^[^/].*\.(md[cx]?|txt|rst|json|ya?ml|toml)$/i;

const ruleSchema = z.object({ paths: listField, globs: listField, alwaysApply: flagField });

export interface Instruction {
  text: string;
  /** The end of the file is left out. */
  cut: boolean;
  /** The folder below the project's own to which it is limited. */
  folder?: string;
  /** The file is `due` to be sent once the agent has worked on a path that one of these matches. */
  paths: string[];
  due: boolean;
}

/** What an imported file takes from the one that imports it. */
type Reach = { place: Place; paths: string[]; depth: number };

/** Finds the instruction files that apply where the agent works. Each folder and file is read once. */
export class Instructions {
  readonly #source: Source;
  readonly #readable: (file: string) => boolean;
  readonly #found: (Loaded<Instruction> & { base: string })[] = [];
  readonly #visited = new Set<string>();
  readonly #opened = new Set<string>();

  /** `readable` says whether the deny rules let a file be imported. */
  constructor(source: Source, readable: (file: string) => boolean) {
    this.#source = source;
    this.#readable = readable;
  }

  /** Lists the user's files, the project's, and those in the folders above `files`. The nearest comes last. */
  async discover(files: string[]): Promise<Loaded<Instruction>[]> {
    const { root } = this.#source;
    if (this.#visited.size === 0) {
      const rules = filesOf('rules', this.#source).map(({ name: _, ...place }) => place);
      for (const place of placesOf('instructions', this.#source)) await this.#add({ place, paths: [], depth: 0 });
      for (const place of rules.filter(({ scope }) => scope === 'user')) await this.#addRule(place);
      await this.#visit(foldersDown(topOf(root), root));
      for (const place of rules.filter(({ scope }) => scope === 'project')) await this.#addRule(place);
    }
    const folders = new Set(files.map((file) => path.dirname(file)));
    for (const folder of folders) if (isInside(root, folder)) await this.#visit(foldersDown(root, folder));

    for (const { value, base } of this.#found) {
      if (!value || value.due) continue;
      const anywhere = value.paths.map((glob) => (glob.includes('/') ? glob.replace(/^\.?\/|\/$/g, '') : `**/${glob}`));
      const matches = picomatch([...anywhere, ...anywhere.map((glob) => `${glob}/**`)].filter(Boolean), { dot: true });
      value.due = files.some((file) => isInside(base, file) && matches(displayPath(base, file)));
    }
    return this.#found.map(({ base: _, ...loaded }) => loaded);
  }

  async #visit(folders: string[]): Promise<void> {
    for (const folder of folders) {
      if (this.#visited.has(folder)) continue;
      this.#visited.add(folder);
      for (const place of instructionsIn(folder, this.#source.home)) await this.#add({ place, paths: [], depth: 0 });
    }
  }

  #addRule(place: Place): Promise<void> {
    return this.#add({ place, paths: [], depth: 0 }, async (text, file) => {
      const { fields, body } = await parseMarkdown(file, text, ruleSchema);
      const paths = fields.alwaysApply ? [] : (fields.paths ?? fields.globs ?? []).filter(Boolean);
      if (fields.alwaysApply === false && paths.length === 0) {
        return {
          state: 'unused',
          problem: 'It names no files, and does not always apply. Mention it with @ to use it.',
        };
      }
      return this.#reading(body, file, { place, paths, depth: 0 });
    });
  }

  async #add(
    reach: Reach,
    read = async (text: string, file: string) => this.#reading(text.trim(), file, reach),
  ): Promise<void> {
    const { place, depth } = reach;
    const seen = new SeenFiles(this.#source.home);
    const real = seen.real(place.path);
    if (this.#opened.has(real)) return;
    this.#opened.add(real);
    const loaded = await load('instructions', place, this.#source, read);
    const entry = { ...loaded, base: place.folder };
    this.#found.push(entry);
    if (!loaded.value) return;
    const { text, paths } = loaded.value;
    const leftOut = (name: string, cause: string) => {
      entry.problem = [entry.problem, `${entry.file} imports @${name}, which ${cause}.`].filter(Boolean).join(' ');
    };
    for (const name of new Set(Array.from(text.replace(code, ' ').matchAll(imported), ([, found = '']) => found))) {
      const candidates = [path.dirname(place.path), path.dirname(real)].map((folder) =>
        seen.real(name.replaceAll('\\ ', ' '), folder),
      );
      const file = candidates.find((found) => seen.stats(found)?.isFile());
      if (!file) {
        if (fileLike.test(name) && !candidates.some((found) => seen.exists(found))) leftOut(name, 'does not exist');
      } else if (!this.#readable(file)) leftOut(name, 'the permission rules keep from being read');
      else if (depth < deepestImport) await this.#add({ place: { ...place, path: file }, paths, depth: depth + 1 });
      else if (!this.#opened.has(file)) leftOut(name, `is more than ${deepestImport} imports deep and is left out`);
    }
  }

  #reading(whole: string, file: string, { place, paths }: Reach): Reading<Instruction> {
    const { root } = this.#source;
    const text = whole.slice(0, mostCharacters).toWellFormed();
    if (!text) return { state: 'unused', problem: 'It is empty.' };
    const twin = this.#found.find(
      ({ value, base }) => value?.text === text && value.paths.length === 0 && isInside(base, place.folder),
    );
    // Two files that import the same name may still mean different files.
    if (twin && !text.includes('@')) return { state: 'unused', problem: `It says the same as ${twin.file}.` };
    const cut = whole.length > mostCharacters;
    const folder = isInside(place.folder, root) ? undefined : displayPath(root, place.folder);
    return {
      description: paths.length > 0 ? `For ${paths.join(', ')}` : folder && `For work in ${folder}`,
      problem: cut ? `${file} is over 64,000 characters, so its end is left out. Shorten or split it.` : undefined,
      tokens: paths.length > 0 ? tokensOf('', text) : tokensOf(text),
      value: { text, cut, folder, paths, due: paths.length === 0 },
    };
  }
}
