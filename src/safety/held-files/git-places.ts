// The hooks folder and the included files that a repository's configuration names.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromNulList, gitIn } from '../../platform/git.ts';

const seconds = 5;

const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite
  sendemail-validate post-index-change`.split(/\s+/);

/** The paths are absolute, with their links unresolved. They need not exist. */
interface GitPlaces {
  hooks: string[];
  included: string[];
}

interface Named {
  places: GitPlaces;
  /** Git is asked again when one of these changes. */
  sources: string[];
  stamp: string;
}

const known = new Map<string, Named>();

function stampOf(files: string[]): string {
  const stamp = (file: string) => {
    const stats = fs.existsSync(file) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  };
  return files.map(stamp).join();
}

const placed = (base: string, value: string) => path.resolve(base, value.replace(/^~(?=\/)/, os.homedir()));

/** `top` is the top of a working tree, and `own` are its repository's configuration files. */
export async function placesNamedByGit(top: string, own: string[]): Promise<GitPlaces> {
  const last = known.get(top);
  if (last && own.every((file) => last.sources.includes(file)) && last.stamp === stampOf(last.sources)) {
    return last.places;
  }
  const usual = [...own, path.join(os.homedir(), '.gitconfig'), path.join(os.homedir(), '.config/git/config')];
  const before = stampOf(usual);
  const fields = await gitIn(
    top,
    {},
    {},
    seconds,
  )(['config', '--list', '--show-origin', '-z']).then(fromNulList, () => {});
  // Breaking the configuration must not lift the protection of what it named.
  const places: GitPlaces = (!fields && last?.places) || { hooks: [], included: [] };
  const others = fields ? [] : (last?.sources ?? []);
  for (let at = 0; fields && at < fields.length; at += 2) {
    const origin = /^file:(.*)/s.exec(fields[at] ?? '')?.[1];
    const [, key = '', value] = /^([^\n]*)\n(.+)/s.exec(fields[at + 1] ?? '') ?? [];
    if (origin === undefined || value === undefined) continue;
    const file = path.resolve(top, origin);
    others.push(file);
    if (key === 'core.hookspath') {
      const folder = placed(top, value);
      places.hooks.push(...(folder === top ? hookNames.map((name) => path.join(top, name)) : [folder]));
    } else if (/^include(if\..*)?\.path$/s.test(key)) {
      const included = placed(path.dirname(file), value);
      places.included.push(included);
      others.push(included);
    }
  }
  const sources = [...new Set([...usual, ...others])];
  known.set(top, { places, sources, stamp: before === stampOf(usual) ? stampOf(sources) : '' });
  return places;
}
