// Opens an extension's file, and decides whether it is on, off, untrusted or broken.

import path from 'node:path';
import { displayPath, type Folders, isInside, resolvePath } from '../platform/paths.ts';
import { topOf } from '../platform/repository.ts';
import type { Extension, ExtensionKind } from '../protocol/events/extensions.ts';
import { Problem } from '../protocol/problem.ts';
import { SeenFiles } from '../safety/held-files/seen-files.ts';
import { confirmSecret, isSecretPath } from '../safety/secrets/secret-files.ts';
import type { Place } from './places.ts';
import { switchedOff } from './switches.ts';

export interface Source extends Folders {
  trusted(): boolean;
}

/** An entry of the Extensions screen. It has a `value` only while it is on. */
export type Loaded<Value> = Extension & { value?: Value };

export type Reading<Value> = Partial<Pick<Extension, 'name' | 'description' | 'problem' | 'tokens' | 'state'>> & {
  value?: Value;
};

/** In bytes. Trust reads no more of a file than this when it looks for inline commands. */
const largestTemplate = 256 * 1024;
const largestInstructions = 8 * 1024 * 1024;

/** Only these entries of Sightline's data folder may be loaded. The rest is secret. */
const ownPlaces = ['AGENTS.md', 'rules', 'skills', 'commands', 'agents'];

export const tokensOf = (always: string, onUse = ''): Extension['tokens'] => ({
  always: Math.ceil(always.length / 4),
  onUse: Math.ceil(onUse.length / 4),
});

export const valuesOf = <Value>(loaded: Loaded<Value>[]): Value[] => loaded.flatMap(({ value }) => value ?? []);

export function entryFor(kind: ExtensionKind, place: Place & { name?: string }, { root, home }: Folders): Extension {
  const { owner, scope } = place;
  const file = displayPath(root, place.path);
  return {
    id: `${kind}:${new SeenFiles(home).real(place.path)}`,
    kind,
    name: place.name ?? file,
    file,
    owner,
    scope,
    state: 'on',
  };
}

export async function load<Value>(
  kind: ExtensionKind,
  place: Place & { name?: string },
  source: Source,
  read: (text: string, file: string) => Reading<Value> | Promise<Reading<Value>>,
): Promise<Loaded<Value>> {
  const entry = entryFor(kind, place, source);
  const off = switchedOff(source.home).includes(entry.id);
  const seen = new SeenFiles(source.home);
  const real = seen.real(place.path);
  let loaded: Loaded<Value>;
  try {
    expectNoSecret(entry, real, source.home);
    if (place.scope === 'project' && !isInside(topOf(source.root), real) && !source.trusted()) {
      loaded = { ...entry, state: 'untrusted', problem: `It leads outside the project, to ${real}.` };
    } else loaded = { ...entry, ...(await read(textOf(entry, real, seen), entry.file)) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    loaded = { ...entry, state: 'broken', problem: error.message };
  }
  if (off) return { ...loaded, state: 'off', value: undefined };
  return loaded.state === 'on' ? loaded : { ...loaded, value: undefined };
}

function expectNoSecret({ file, scope }: Extension, real: string, home: string): void {
  const own = scope === 'user' && ownPlaces.some((name) => isInside(path.join(resolvePath('/', home), name), real));
  if (own ? confirmSecret(real) : isSecretPath(real, home)) {
    throw new Problem('file.secret', `${file} leads to a secret file, so it was not loaded.`);
  }
}

function textOf({ kind, file }: Extension, real: string, seen: SeenFiles): string {
  const stats = seen.stats(real);
  if (!stats?.isFile()) throw new Problem('file.unreadable', `${file} is not a file, or links to none.`);
  const largest = kind === 'instructions' ? largestInstructions : largestTemplate;
  if (stats.size > largest) {
    throw new Problem('file.large', `${file} is over ${largest / 1024} KB, so it was not loaded. Shorten or split it.`);
  }
  return (seen.text(real) ?? '').replace(/\r\n?/g, '\n');
}

/** Among enabled entries with the same name, the last wins and the others become `unused`. */
export function lastOfEachName<Value>(loaded: Loaded<Value>[]): Loaded<Value>[] {
  return loaded.map((one) => {
    const winner = loaded.findLast(
      ({ name, state }) => state === 'on' && name.toLowerCase() === one.name.toLowerCase(),
    );
    if (one.state !== 'on' || one === winner) return one;
    return {
      ...one,
      state: 'unused',
      problem: `${winner?.file} has the same name, and takes its place.`,
      value: undefined,
    };
  });
}
