// The two ways in which a project gains a dependency: a package manager's command, and a line in a manifest.
import path from 'node:path';
import type { Hunk } from '../../protocol/events/diff.ts';
import { hasFlag, names, operands, texts, type Word } from '../../safety/shell/words.ts';

/** By the file that shows a project to use them. */
const adders: Record<string, string[]> = {
  'package.json': ['npm install', 'npm i', 'npm add'],
  'pnpm-lock.yaml': ['pnpm add', 'pnpm install', 'pnpm i'],
  'yarn.lock': ['yarn add'],
  'bun.lock': ['bun add'],
  'Cargo.toml': ['cargo add'],
  'pyproject.toml': ['poetry add', 'uv add'],
  'go.mod': ['go get'],
  Gemfile: ['bundle add'],
  'composer.json': ['composer require'],
};
const installers = names('pip pip3 pipx gem cargo brew apt apt-get conda');
const valued = '-r -e -c -w -C --prefix --filter --workspace --registry --cache --omit --include --loglevel';

export const addingCommands = (files: string[]): string[] =>
  Object.entries(adders).flatMap(([file, commands]) => (files.includes(file) ? commands : []));

/** With `anywhere`, a package that is installed outside the project counts too. */
export function addsPackage(program: string, args: Word[], anywhere?: boolean): boolean {
  const [action, ...given] = texts(operands(args, valued));
  if (!given.some((name) => !name.startsWith('.'))) return false;
  const adds = Object.values(adders).some((commands) => commands.includes(`${program} ${action}`));
  if (anywhere) return adds || (installers.has(program) && action === 'install');
  return adds && !hasFlag(args, '-g', '--global', '--no-save', '-u');
}

/** Each takes the package's name from a line. A hunk may not show its section, so the line's own shape must tell. */
const manifests: [RegExp, RegExp][] = [
  [
    /^(?:package|composer)\.json$/,
    /^\s*"([@\w./-]+)":\s*"(?:(?:[\^~]|>=)?\d+\.\d[\w.+-]*|[\^~]\d+|latest|(?:workspace|npm|github):.*)",?\s*$/,
  ],
  [/^requirements.*\.txt$/, /^([a-z][\w.-]*)/i],
  [
    /^(?:Cargo|pyproject)\.toml$/,
    /^([\w-]+)\s*=\s*(?:"[\^~]?\d+(?:\.\d+)*"|\{.*\bversion\s*=)|^\s*"([\w.-]+)(?:\[.*\])?\s*[<>=~]=\s*\d/,
  ],
  [/^go\.mod$/, /^(?:require)?\s+(\S+\.\S+) v\d\S*\s*$/],
  [/^Gemfile$/, /^\s*gem ['"]([\w-]+)/],
];
const notAPackage = /version|^(?:node|npm|pnpm|yarn|vscode|php|python|edition|resolver|opt-level)$/i;

const shapeIn = (file: string) => manifests.find(([name]) => name.test(path.posix.basename(file)))?.[1];

export const isManifest = (file: string): boolean => shapeIn(file) !== undefined;

/** Whether these changes to a file name a package that it did not name before. A new version of one does not. */
export function addsDependency(file: string, hunks: Pick<Hunk, 'lines'>[]): boolean {
  const shape = shapeIn(file);
  if (!shape) return false;
  const packagesIn = (sign: string) =>
    hunks
      .flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign)))
      .flatMap((line) => shape.exec(line.slice(1))?.slice(1).find(Boolean) ?? []);
  const removed = new Set(packagesIn('-'));
  return packagesIn('+').some((name) => !removed.has(name) && !notAPackage.test(name));
}
