// A bundler plugin. Bundled packages lose their licence files, so it gathers them beside the bundle.
import fs from 'node:fs';
import path from 'node:path';

const packageOf = (file) => /^[^\0]*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? [];

function notice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)([.-].*)?$/i.test(file));
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}

/** By output folder, since several builds may share one. */
const gathered = new Map();

export const licences = {
  name: 'licences',
  generateBundle({ dir }) {
    const bundled = [...this.getModuleIds()].filter(path.isAbsolute).flatMap(packageOf);
    const folders = new Set([...(gathered.get(dir) ?? []), ...bundled]);
    gathered.set(dir, folders);
    const source = `${[...folders].map(notice).sort().join('\n\n')}\n`;
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENSES.txt', source });
  },
};
