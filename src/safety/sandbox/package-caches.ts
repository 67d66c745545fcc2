// The folders outside a project that installing and building write to.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../platform/login-environment.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { findProgram } from '../../platform/shell-programs.ts';

/** No folder here is on PATH or holds settings, so nothing written to one runs by itself. */
function cachesByProgram(env: Environment): Record<string, string[]> {
  const home = (...names: string[]) => path.join(os.homedir(), ...names);
  const mac = process.platform === 'darwin';
  const cache = (name: string) => path.join(env.XDG_CACHE_HOME || home(mac ? 'Library/Caches' : '.cache'), name);
  const data = mac ? home('Library') : env.XDG_DATA_HOME || home('.local/share');
  const goPath = env.GOPATH?.split(path.delimiter)[0] || home('go');
  const cargo = env.CARGO_HOME || home('.cargo');
  const gradle = env.GRADLE_USER_HOME || home('.gradle');
  return {
    npm: [env.npm_config_cache || env.NPM_CONFIG_CACHE || home('.npm'), cache('node-gyp')],
    corepack: [env.COREPACK_HOME || cache('node/corepack')],
    pnpm: [path.join(env.PNPM_HOME || path.join(data, 'pnpm'), 'store'), cache('pnpm')],
    yarn: [env.YARN_CACHE_FOLDER || cache(mac ? 'Yarn' : 'yarn'), home('.yarn/berry')],
    bun: [home('.bun/install/cache')],
    deno: [env.DENO_DIR || cache('deno')],
    python3: [env.PIP_CACHE_DIR || cache('pip')],
    uv: [env.UV_CACHE_DIR || path.join(env.XDG_CACHE_HOME || home('.cache'), 'uv')],
    poetry: [cache('pypoetry')],
    go: [
      env.GOCACHE || cache('go-build'),
      env.GOMODCACHE || path.join(goPath, 'pkg/mod'),
      path.join(goPath, 'pkg/sumdb'),
    ],
    cargo: [path.join(cargo, 'registry'), path.join(cargo, 'git')],
    mvn: [home('.m2/repository')],
    gradle: ['caches', 'daemon', 'native', 'wrapper', '.tmp'].map((name) => path.join(gradle, name)),
    composer: [cache('composer')],
    dotnet: [home('.nuget/packages')],
  };
}

/** Only a folder that exists can be made writable, so those of installed programs are created. */
export function packageCaches(env: Environment): string[] {
  return Object.entries(cachesByProgram(env)).flatMap(([program, folders]) =>
    folders
      // Go takes GOCACHE=off, and a cache set to the home folder itself must not open all of that.
      .filter((folder) => path.isAbsolute(folder) && !isInside(folder, os.homedir()))
      .filter((folder) => fs.existsSync(folder) || (findProgram(program, env.PATH) && create(folder)))
      .map((folder) => resolvePath('/', folder)),
  );
}

function create(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}
