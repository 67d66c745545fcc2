// What a session has changed and when, so that one can ask which code has changed since a check ran.
import path from 'node:path';
import { isTestFile } from '../test-changes/test-files.ts';
import { type Change, isComparable, isUndone, type VersionReader } from './versions.ts';

const codeFile =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|pyx|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|[ch](pp|xx)?|cc|hh|mm?|swift|dart|exs?|erl|hs|ml|lua|pl|zig|sql)$/;
/** A comment that tells a tool what to do is code. */
const commentLine = /^\s*(\/\/|\/\*|\*(\s(?!\d)|\/|$)|#(\s|$)|-- )(?!.*(@ts-|eslint|go:|noqa|type:|nolint)).*$/gm;
const trailingComment = /\s(\/\/|#) [^'"`\n]*$/gm;
const docstring = /^\s*"""[\s\S]*?"""/gm;

/** More files than this are taken to have changed, without being read. */
const mostCompared = 40;

export const isCode = (file: string): boolean => !path.isAbsolute(file) && codeFile.test(file);

const meaningOf = (text = '') =>
  text.replace(docstring, '').replace(commentLine, '').replace(trailingComment, '').replace(/\s+/g, '');

/** Adds a change to each file's net change. */
export function addChange(net: Map<string, Change>, change: Change): void {
  const earlier = net.get(change.path);
  const by = earlier?.by === 'tool' ? 'tool' : change.by;
  net.set(change.path, { ...change, by, before: earlier ? earlier.before : change.before });
}

export class FileHistory {
  readonly #versions: VersionReader;
  /** `order` is the event at which the change's call was announced, since a command's changes are recorded late. */
  readonly #changes: { order: number; change: Change }[] = [];
  readonly #created = new Set<string>();

  constructor(versions: VersionReader) {
    this.#versions = versions;
  }

  get length(): number {
    return this.#changes.length;
  }

  add(order: number, change: Change): void {
    if (!isCode(change.path)) return;
    this.#changes.push({ order, change });
    if (!change.before) this.#created.add(change.path);
  }

  /**
   * The code that differs between two points. Comments and layout do not count, nor does a scratch file that was
   * cleared away, nor a new file that is no test, since nothing that the check ran can have used it.
   */
  async changedBetween(from: number, to = Number.POSITIVE_INFINITY): Promise<string[]> {
    const net = new Map<string, Change>();
    for (const { order, change } of this.#changes) if (order > from && order <= to) addChange(net, change);
    const changed = [...net.values()].filter(
      (change) =>
        !isUndone(change) &&
        (change.before || isTestFile(change.path)) &&
        (change.after || !this.#created.has(change.path)),
    );
    const comparable = changed.length > mostCompared ? [] : changed.filter(isComparable);
    const texts = await this.#versions.read(comparable).catch(() => []);
    const same = texts.filter(({ before, after }) => meaningOf(before) === meaningOf(after)).map((text) => text.path);
    return changed.map((change) => change.path).filter((file) => !same.includes(file));
  }
}
