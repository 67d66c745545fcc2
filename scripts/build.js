// Builds dist/. `node scripts/build.js node` leaves out the window's pages.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'rolldown';
import { gatherLicences } from './licences.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dir = path.join(root, 'dist/node');

/** `dependencies` load native code or files of their own, and ship as they are. `devDependencies` are bundled. */
const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const shipped = Object.keys({
  ...manifest.dependencies,
  ...manifest.optionalDependencies,
  ...manifest.peerDependencies,
});
const sandboxLibrary = '@anthropic-ai/sandbox-runtime';
const external = (id) => shipped.some((name) => id === name || (id.startsWith(`${name}/`) && name !== sandboxLibrary));

/**
 * The sandbox library loads for each shell host, and does so faster from one file than from many. So its modules are
 * bundled, though the package ships too. Each is told where it lies there, so that it finds the programs beside it.
 */
const sandboxFiles = {
  name: 'sandbox-files',
  transform: {
    filter: { id: /sandbox-runtime[\\/]dist[\\/]/, code: 'import.meta.url' },
    handler(code, file) {
      const inPackage = file.replaceAll(path.sep, '/').split(sandboxLibrary).at(-1);
      return code.replaceAll('import.meta.url', `import.meta.resolve('${sandboxLibrary}${inPackage}')`);
    },
  },
};

/** Each src/…/NAME.entry.ts starts a process or a worker, and becomes dist/node/NAME.js. */
const input = Object.fromEntries(
  fs
    .readdirSync(path.join(root, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => [path.basename(file, '.entry.ts'), path.join(root, 'src', file)]),
);
const { preload, cli, desktop, ...others } = input;

fs.rmSync(dir, { recursive: true, force: true });
const shared = { cwd: root, external, platform: 'node', logLevel: 'warn', resolve: { mainFields: ['module', 'main'] } };
const output = {
  dir,
  format: 'esm',
  chunkFileNames: 'chunk-[name]-[hash].js',
  // Plain ASCII loads faster and takes half the memory. Names and lines stay, for stack traces.
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
};

async function buildPrograms() {
  const licences = gatherLicences().writing;
  // Built with the others, the engine would be cut into a file for each piece that one of them shares, and start slower.
  for (const programs of [{ cli, desktop }, others]) {
    await build({ ...shared, input: programs, plugins: [licences, sandboxFiles], output });
  }
  // A sandboxed renderer loads its preload script as CommonJS.
  if (preload)
    await build({ ...shared, input: preload, output: { file: path.join(dir, 'preload.cjs'), format: 'cjs' } });
  describeBuild();
}

/** The file watcher loads these. The other packages' own dependencies are bundled, or serve only to compile them. */
const ofWatcher = ['detect-libc', 'is-extglob', 'is-glob', 'picomatch'];

/** Writes what src/platform/build.ts reads. */
function describeBuild() {
  const locked = JSON.parse(fs.readFileSync(path.join(root, 'package-lock.json'), 'utf8')).packages;
  const entry = (name) => locked[`node_modules/${name}`];
  const packages = [...Object.keys(manifest.dependencies), ...ofWatcher]
    .flatMap((name) => [name, ...Object.keys(entry(name).optionalDependencies ?? {}).filter(entry)])
    .map((name) => {
      const { version, integrity, os, cpu, libc } = entry(name);
      return { name, version, integrity, os, cpu, libc };
    });
  const hash = createHash('sha256').update(JSON.stringify([manifest.version, packages]));
  for (const folder of ['bin', 'dist/node', 'prompts']) {
    for (const name of fs.readdirSync(path.join(root, folder), { recursive: true }).sort()) {
      const file = path.join(root, folder, name);
      if (fs.statSync(file).isFile()) hash.update(name).update(fs.readFileSync(file));
    }
  }
  fs.writeFileSync(path.join(dir, 'build.json'), JSON.stringify({ id: hash.digest('hex').slice(0, 16), packages }));
}

async function buildPages() {
  const vite = await import('vite');
  const { gathering, writing } = gatherLicences();
  await vite.build({
    configFile: path.join(root, 'renderer/vite.config.js'),
    logLevel: 'warn',
    plugins: [writing],
    worker: { plugins: () => [gathering] },
  });
  // The web server sends these to a browser in place of the files themselves.
  const assets = path.join(root, 'dist/renderer/assets');
  for (const name of fs.readdirSync(assets).filter((name) => /\.(js|css)$/.test(name)))
    fs.writeFileSync(path.join(assets, `${name}.gz`), gzipSync(fs.readFileSync(path.join(assets, name))));
}

await Promise.all([buildPrograms(), process.argv[2] !== 'node' && buildPages()]);
