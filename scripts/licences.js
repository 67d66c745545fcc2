// Bundler plugins. Bundled packages lose their licence files, so they are gathered beside the bundle.
import fs from 'node:fs';
import path from 'node:path';

const packageOf = (file) => /^[^\0]*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? [];

function notice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)([.-].*)?$/i.test(file));
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}

/** Builds that share an output folder must share one of these. */
export function gatherLicences() {
  const folders = new Set();
  function gather() {
    for (const folder of [...this.getModuleIds()].filter(path.isAbsolute).flatMap(packageOf)) folders.add(folder);
  }
  function generateBundle() {
    const source = `${[...folders].map(notice).sort().join('\n\n')}\n`;
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENSES.txt', source });
  }
  const gathering = { name: 'licences', buildEnd: gather };
  return { gathering, writing: { ...gathering, generateBundle } };
}
