// Every file is read through here, whether to be indexed, embedded or shown.
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, isInside } from '../platform/paths.ts';
import { ofKind, pathRule } from '../safety/policy/rules.ts';
import { type Redactor, redactionMarker, redactorOf } from '../safety/secrets/redact.ts';
import { isSecretPath } from '../safety/secrets/secret-files.ts';
import { secretValues } from '../safety/secrets/secret-values.ts';
import { declaredEncoding } from '../workspace/edits/file-text.ts';
import { type Chunk, chunksOf } from './chunks/chunks.ts';
import type { Place } from './setup.ts';
import { shortHash } from './store.ts';

export const largestFile = 512 * 1024;
/** A file is taken for minified or generated when its lines are this long on average. Prose may have long lines. */
const longLine = 300;
const prose = /\.(mdx?|rst|txt|adoc|tex)$/i;

export interface Source {
  stamp: string;
  /** With secret values hidden. Absent, with the hash, for a file that is binary, too large or minified. */
  text?: string;
  hash?: string;
}

export const stampOf = ({ size, mtimeMs, ctimeMs }: fs.Stats): string => `${size} ${mtimeMs} ${ctimeMs}`;

export class Guards {
  /** A short hash of each rule, secret value and secret file. It is too short to give a secret away. */
  readonly marks: string[];
  readonly #place: Place;
  readonly #holdsData: boolean;
  readonly #deny: string[];
  readonly #redact: Redactor;

  constructor(place: Place, { deny, values, secrets }: Record<'deny' | 'values' | 'secrets', string[]>) {
    const { root, home } = place;
    this.#place = place;
    this.#holdsData = isInside(root, home);
    this.#deny = ofKind(deny, 'read').map(({ rule }) => rule);
    this.#redact = redactorOf(values);
    const own = secrets.filter((file) => isInside(root, file)).map((file) => displayPath(root, file));
    this.marks = [...new Set([...this.#deny, ...values, ...own].map((one) => shortHash(one).slice(0, 5)))].sort();
  }

  /** Undefined for a file that is secret, denied, gone, unreadable, or reached through a link. */
  read(name: string): Source | undefined {
    const { root, project, home } = this.#place;
    const file = path.join(root, name);
    // A rule may name the project's file by its whole path, and a worktree holds the same text.
    const isDeniedIn = (folder: string) => pathRule(this.#deny, ['read'], folder, path.join(folder, name));
    if (isSecretPath(file, home) || [...new Set([root, project])].some(isDeniedIn)) return undefined;
    // Sightline's own folder may lie in the project, and holds other sessions' output and worktrees.
    if (this.#holdsData && isInside(home, file)) return undefined;
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
      const stats = fs.fstatSync(descriptor);
      if (!stats.isFile() || fs.realpathSync.native(file) !== file) return undefined;
      const stamp = stampOf(stats);
      if (stats.size > largestFile) return { stamp };
      const bytes = fs.readFileSync(descriptor);
      const whole = new TextDecoder(declaredEncoding(bytes)).decode(bytes);
      if (whole.includes('\0')) return { stamp };
      const text = this.#redact(whole);
      const isMinified = text.length > 2000 && !prose.test(name) && text.length > longLine * text.split('\n').length;
      return isMinified ? { stamp } : { stamp, text, hash: shortHash(`${name}\0${text}`) };
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }
}

const privateKey = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----)[\s\S]{0,8000}?(?=-----END)/g;
const suspectLine = /(key|token|secret|pass\w{0,6}|pwd|credential)s?["']? ?(:?=|:) ?\S{8}|:\/\/[^\s/:@]*:[^\s/@]+@/i;
/** A value that is code, such as a call or a variable's name. */
const looksLikeCode = /^[A-Za-z_.$]+\W*$|[\s([{]/;
const isRandom = (run: string) => /^(AKIA|ASIA)[A-Z\d]{16}$/.test(run) || /(\d+[a-z]+){3}/i.test(run);

/** Drops whatever only looks like a key or a password too. Nobody searches for it, so a wrong guess costs nothing. */
const withoutKeys = (text: string): string =>
  text
    .replaceAll(redactionMarker, '')
    .replace(privateKey, (key) => key.replace(/.+/g, ''))
    .split('\n')
    .map((line) => {
      if (line.length > 2000 || !suspectLine.test(line)) return line;
      const values = secretValues(line).filter((value) => !looksLikeCode.test(value));
      return redactorOf(values)(line).replaceAll(redactionMarker, 'x');
    })
    .join('\n')
    .replace(/[A-Za-z\d]{16,}/g, (run) => (run.length > 80 || isRandom(run) ? 'x' : run));

/** What is stored and embedded of a source's text. The lines keep their numbers. */
export const safeChunks = (name: string, text: string): Promise<Chunk[]> => chunksOf(name, withoutKeys(text));
