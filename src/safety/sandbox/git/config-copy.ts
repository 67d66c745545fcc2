// The repository's configuration is read-only, since it says what git runs. Git gets a stand-in for the git folder,
// with links to all the data and a copy of the configuration. The engine then applies the harmless changes.
import fs from 'node:fs';
import path from 'node:path';
import { callBroker } from './contract.ts';
import type { Invocation, Repository } from './invocation.ts';

const own = ['config', 'info'];

function valuesIn(git: Invocation, file: string): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const entry of git.list(['config', '--file', file, '--list', '-z'])) {
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    values.set(key, [...(values.get(key) ?? []), value]);
  }
  return values;
}

/** Returns the stand-in folder's path. `attributes` outrank those of the working tree. */
export function useConfigCopy(git: Invocation, { common }: Repository, temp: string, attributes: string): string {
  const standIn = path.join(temp, '.git');
  fs.mkdirSync(path.join(standIn, 'info'), { recursive: true });
  const link = (name: string) => fs.symlinkSync(path.join(common, name), path.join(standIn, name));
  const listed = (folder: string) =>
    fs.existsSync(path.join(common, folder)) ? fs.readdirSync(path.join(common, folder)) : [];
  const textOf = (name: string) =>
    fs.existsSync(path.join(common, name)) ? fs.readFileSync(path.join(common, name), 'utf8') : '';
  for (const name of listed('.')) if (!own.includes(name) && !name.endsWith('.lock')) link(name);
  for (const name of listed('info')) if (name !== 'attributes') link(`info/${name}`);
  fs.writeFileSync(path.join(standIn, 'info/attributes'), `${textOf('info/attributes')}\n${attributes}\n`);
  // A relative path to an included file starts where the configuration lies.
  const config = textOf('config');
  fs.writeFileSync(path.join(standIn, 'config'), config);
  for (const [key, files] of /^\s*\[include/im.test(config) ? valuesIn(git, path.join(standIn, 'config')) : []) {
    for (const file of /^include(if\..*)?\.path$/.test(key) ? files.filter((one) => !/^[/~]/.test(one)) : []) {
      git.ask([
        'config',
        '--file',
        path.join(standIn, 'config'),
        '--fixed-value',
        key,
        path.resolve(common, file),
        file,
      ]);
    }
  }
  fs.copyFileSync(path.join(standIn, 'config'), path.join(temp, 'config-before'));
  git.env.GIT_COMMON_DIR = standIn;
  // Housekeeping would go on in the background, after the stand-in has been removed.
  git.set('gc.auto', '0');
  git.set('maintenance.auto', 'false');
  return standIn;
}

/** Carries what git has written in the stand-in folder over to the repository. */
export async function applyConfigCopy(git: Invocation, { common }: Repository, standIn: string): Promise<void> {
  for (const entry of fs.readdirSync(standIn, { withFileTypes: true })) {
    if (entry.isSymbolicLink() || own.includes(entry.name)) continue;
    fs.cpSync(path.join(standIn, entry.name), path.join(common, entry.name), { recursive: true });
  }
  const [earlier, later] = [path.join(standIn, '../config-before'), path.join(standIn, 'config')];
  if (fs.readFileSync(earlier).equals(fs.readFileSync(later))) return;
  const [before, after] = [valuesIn(git, earlier), valuesIn(git, later)];
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .map((key): [string, string[]] => [key, after.get(key) ?? []])
    .filter(([key, values]) => JSON.stringify(values) !== JSON.stringify(before.get(key)));
  await callBroker(git.plan, (broker, token) => broker.configure(token, path.join(common, 'config'), changes));
}
