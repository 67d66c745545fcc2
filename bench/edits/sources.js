// Real source files, from whatever is installed on this machine.
import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { appRoot } from '../../src/platform/app-paths.ts';

const ask = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim();

function filesUnder(folder) {
  if (!folder || !fs.existsSync(folder)) return [];
  return fs.globSync('**/*.{js,ts,css,c,cc,cpp,h,py,go,rs}', { cwd: folder }).map((name) => path.join(folder, name));
}

/** The files of each language of which there are enough. */
export function sourcesByLanguage() {
  const packages = filesUnder(fs.realpathSync(path.join(appRoot, 'node_modules')));
  const goRoot = ask('go', 'env', 'GOROOT');
  const rustRoot = ask('rustc', '--print', 'sysroot');
  const found = {
    JavaScript: [packages, /\.js$/],
    TypeScript: [packages, /(?<!\.d)\.ts$/],
    CSS: [packages, /\.css$/],
    'C and C++': [packages, /\.(c|cc|cpp|h)$/],
    Python: [filesUnder(ask('python3', '-c', 'import sysconfig; print(sysconfig.get_path("stdlib"))')), /\.py$/],
    Go: [filesUnder(goRoot && path.join(goRoot, 'src')), /\.go$/],
    Rust: [filesUnder(rustRoot && path.join(rustRoot, 'lib/rustlib/src')), /\.rs$/],
  };
  return Object.entries(found)
    .map(([language, [files, name]]) => ({ language, files: files.filter((file) => name.test(file)).sort() }))
    .filter(({ files }) => files.length >= 20);
}

/** A file's lines, unless it is tiny, huge, minified, or not UTF-8 with LF endings. */
export function linesOf(file) {
  const stats = fs.statSync(file);
  if (!stats.isFile() || stats.size > 60_000) return undefined;
  const bytes = fs.readFileSync(file);
  const lines = bytes.toString().replace(/\n$/, '').split('\n');
  const plain = isUtf8(bytes) && lines.every((line) => line.length < 300 && !/[\r\0\ufeff]/.test(line));
  return plain && lines.length >= 30 ? lines : undefined;
}
