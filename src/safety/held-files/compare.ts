// Decides, for each protected file that differs from what the user saw, whether it is held.
import { isInside } from '../../platform/paths.ts';
import { type Blob, fromOlderCommits, type KnownCommits } from './older-commits.ts';
import { protectedPart, type Reader, readerOf } from './protected-names.ts';
import type { Survey } from './protected-paths.ts';
import { type HoldRecord, idOf, type PastVersions, type Version } from './record.ts';
import { pointedAt, type Scanner, type Versions, wayTo } from './scan.ts';

export interface Difference {
  file: string;
  before?: Version;
  after?: Version;
}

export interface Comparison {
  root: string;
  record?: HoldRecord;
  survey: Survey;
  scanner: Scanner;
  past: PastVersions;
  known?: Promise<KnownCommits>;
  accepts?(difference: Difference): boolean;
}

/** Says who opens a file. Git ranks first, since a file that it runs must stop Sightline's own git. */
export function readerOfFile({ root, places }: Pick<HoldRecord, 'root' | 'places'>, file: string): Reader {
  const named = protectedPart(root, file);
  const readers = Object.entries(places).flatMap(([place, reader]) => (isInside(place, file) ? [reader] : []));
  if (named) readers.push(readerOf(named));
  return (['git', 'terminal'] as const).find((reader) => readers.includes(reader)) ?? 'agent';
}

export async function compare(comparison: Comparison) {
  const { root, record, survey, scanner, past, accepts } = comparison;
  const exposed = record !== undefined && record.watchers.length > 0;
  const seen: Versions = new Map(Object.entries(record?.seen ?? {}));
  const wasHeld = record?.held ?? {};
  const places = { ...record?.places };
  const now = scanner.scan([...survey.named, ...Object.keys(places), ...Object.keys(wasHeld)]);
  const held = new Map<string, Difference>();
  /** The files that git restored from older commits. The user has not seen where a link among them leads. */
  const fromGit = new Set<string>();
  const adopt = ({ file, after }: Difference) => (after ? seen.set(file, after) : seen.delete(file));

  async function judge(files: Iterable<string>): Promise<void> {
    const doubtful: Difference[] = [];
    for (const file of files) {
      const one = { file, before: seen.get(file), after: now.get(file) };
      if (idOf(one.before) === idOf(one.after)) continue;
      if (!exposed && !(file in wasHeld)) adopt(one);
      else if (accepts?.(one)) {
        adopt(one);
        past.set(file, one.after, undefined);
      } else if (wasHeld[file] === idOf(one.after) || past.of(file, one.after) === 'unseen') held.set(file, one);
      else doubtful.push(one);
    }
    const returning = doubtful.filter(({ file, after }) => past.of(file, after) === 'displaced');
    const others = doubtful.filter((one) => !returning.includes(one));
    const older = new Set([...returning.map(({ file }) => file), ...(await committed(others, comparison))]);
    for (const one of doubtful) {
      if (older.has(one.file)) {
        adopt(one);
        fromGit.add(one.file);
        if (one.before) past.set(one.file, one.before, 'displaced');
      } else {
        held.set(one.file, one);
        past.set(one.file, one.after, 'unseen');
      }
    }
  }

  /** Starts tracking what a path leads to. Returns whether any of that is new. */
  async function reach(file: string, reader: Reader, asItIs: boolean): Promise<boolean> {
    const fresh = wayTo(file).filter((place) => place !== root && isInside(root, place) && !(place in places));
    if (fresh.length === 0) return false;
    for (const place of fresh) places[place] = reader;
    const found = [...scanner.scan(fresh)].filter(([inner]) => !now.has(inner) && !seen.has(inner));
    for (const [inner, version] of found) {
      now.set(inner, version);
      if (asItIs) seen.set(inner, version);
    }
    await judge(found.map(([inner]) => inner));
    return true;
  }

  await judge(new Set([...seen.keys(), ...now.keys()]));
  for (const place of survey.namedByGit) await reach(place, 'git', true);
  for (let grown = true; grown; ) {
    grown = false;
    for (const [file, version] of [...seen]) {
      // A held link is not followed, so that making one never gets its target held.
      if (version.type !== 'link' || held.has(file)) continue;
      const reader = readerOfFile({ root, places }, file);
      if (await reach(pointedAt(file, version.target), reader, !fromGit.has(file))) grown = true;
    }
  }
  return { seen, now, places, held: [...held.values()].sort((a, b) => (a.file < b.file ? -1 : 1)) };
}

/** Returns the files whose new version comes from a commit older than the turn. */
export async function committed(
  differences: Difference[],
  { scanner, known }: Pick<Comparison, 'scanner' | 'known'>,
): Promise<string[]> {
  if (differences.length === 0 || !known) return [];
  const blobOf = (version?: Version): Blob | undefined => {
    if (version?.type === 'link') return { mode: '120000', bytes: Buffer.from(version.target) };
    const bytes = scanner.bytesOf(version);
    return version?.type === 'file' && bytes ? { mode: version.mode & 0o100 ? '100755' : '100644', bytes } : undefined;
  };
  const changes = differences
    .filter(({ after }) => after?.type !== 'other')
    .map(({ file, before, after }) => ({ file, before: blobOf(before), after: blobOf(after) }));
  return fromOlderCommits(changes, await known);
}
