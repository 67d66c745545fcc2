// The built-in servers and those of the settings: which files each takes, and where its program is found.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../platform/login-environment.ts';
import { isInside, namesIn, resolvePath, targetStatsOf } from '../platform/paths.ts';
import type { Settings } from '../protocol/settings.ts';
import { withParents } from '../safety/sandbox/layout.ts';
import { findProjectEnvironment } from '../safety/sandbox/project-environment.ts';
import { readSmallFile } from '../safety/secrets/secret-files.ts';

/** Where a file's server is looked for. */
export interface Surroundings {
  root: string;
  /** The folders from the file's own up to the top of its repository. */
  above: string[];
  /** In a worktree, the same folders in the user's checkout, whose installed packages the worktree may lack. */
  twins: string[];
  env: Environment;
}

/** How to start a server. Files with equal launches share one. */
export interface Launch {
  program: string;
  args: string[];
  folder: string;
  env?: Environment;
  /** Variables that each name a folder of its own among the sandbox's temporary files. */
  caches?: string[];
  initializationOptions?: object;
  settings?: object;
  /** Paths outside the sources that change when packages are installed. */
  installs?: string[];
}

export interface Kind {
  name: string;
  /** The protocol's name for the language of each extension. */
  languages: Record<string, string>;
  /** The names of the files that configure it. It starts anew when one changes. */
  manifests: RegExp;
  /** Its absence is only worth a notice below one of these. */
  markers: string[];
  /** What to do when it is missing. */
  advice: string;
  locate(around: Surroundings): Launch | undefined;
  /** How many other files are checked after a change. */
  mostDependants?: number;
  /** What stands in for a file that did not exist yet. By default it is empty. */
  blank?(text: string): string;
  /** How long it is given to notice a deleted file, which it does in the background and without a word. */
  deletionMs?: number;
  isOff?: boolean;
  isConfigured?: boolean;
}

const windows = process.platform === 'win32';
const endings = windows ? ['.exe', '.cmd'] : [''];
const isFile = (file: string) => targetStatsOf(file)?.isFile() === true;
const holding = (folders: string[], names: string[]) =>
  folders.filter((folder) => names.some((name) => fs.existsSync(path.join(folder, name))));
const below = (folders: string[], name: string) => folders.map((folder) => path.join(folder, name));
const all = (language: string, ...extensions: string[]) =>
  Object.fromEntries(extensions.map((extension) => [extension, language]));
/** A server never starts above the workdir. */
const within = (root: string, folder = root) => (isInside(root, folder) ? folder : root);

/** Looks in `first`, then among the project's npm packages, and then on PATH. */
function findIn({ above, twins, env }: Surroundings, names: string[], first: string[] = []): string | undefined {
  const onPath = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return [...first, ...below([...above, ...twins], 'node_modules/.bin'), ...onPath]
    .flatMap((folder) => names.flatMap((name) => endings.map((ending) => path.join(folder, name + ending))))
    .find(isFile);
}

const majorVersion = (folder: string) =>
  Number(/"version":\s*"(\d+)/.exec(readSmallFile(path.join(folder, 'package.json')))?.[1] ?? 0);

const typescript: Kind = {
  name: 'typescript',
  languages: {
    ...all('typescript', '.ts', '.mts', '.cts'),
    ...all('javascript', '.js', '.mjs', '.cjs'),
    '.tsx': 'typescriptreact',
    '.jsx': 'javascriptreact',
  },
  manifests: /^([tj]sconfig.*\.json|package\.json)$/,
  markers: ['tsconfig.json', 'jsconfig.json', 'node_modules/typescript'],
  advice: 'Install one with: npm install -g typescript-language-server. TypeScript 7 has a server of its own.',
  locate(around) {
    const { root, above, twins } = around;
    const records = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
    const common = { folder: root, installs: records.map((name) => path.join(root, 'node_modules', name)) };
    const native = (program: string) => ({ ...common, program, args: ['--lsp', '--stdio'] });
    const [owner] = holding([...above, ...twins], ['node_modules/typescript/package.json']);
    const own = owner && resolvePath(owner, 'node_modules/typescript');
    if (own && majorVersion(own) >= 7) {
      return native(windows ? path.join(owner, 'node_modules/.bin/tsc.cmd') : path.join(own, 'bin/tsc'));
    }
    const program = findIn(around, ['typescript-language-server']);
    if (program) {
      const tsserver = { useSyntaxServer: 'never', ...(own && { path: path.join(own, 'lib/tsserver.js') }) };
      const initializationOptions = { disableAutomaticTypingAcquisition: true, tsserver };
      return { ...common, program, args: ['--stdio'], initializationOptions };
    }
    const preview = findIn(around, ['tsgo']);
    if (preview) return native(preview);
    // Another major version than the project's own would report errors that its compiler does not.
    const tsc = own ? undefined : findIn(around, ['tsc']);
    return tsc && majorVersion(path.join(resolvePath('/', tsc), '../..')) >= 7 ? native(tsc) : undefined;
  },
};

function virtualEnvironmentIn(folders: string[]): string | undefined {
  const [nearest, top] = [folders[0], folders.at(-1)];
  return nearest && top && findProjectEnvironment(nearest, top, '').virtualEnvironment;
}

const python: Kind = {
  name: 'python',
  languages: all('python', '.py', '.pyi'),
  manifests: /^(pyrightconfig\.json|pyproject\.toml)$/,
  markers: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'requirements.txt'],
  advice: 'Install one with: pip install basedpyright, or npm install -g pyright.',
  locate(around) {
    const { root, above, twins } = around;
    const own = virtualEnvironmentIn(above);
    const venv = own ?? virtualEnvironmentIn(twins);
    const scripts = venv ? [path.join(venv, windows ? 'Scripts' : 'bin')] : [];
    const program = findIn(around, ['pyright-langserver', 'basedpyright-langserver'], scripts);
    if (!program) return undefined;
    const isConfigured = (folder: string) =>
      isFile(path.join(folder, 'pyrightconfig.json')) ||
      /^\[tool\.(based)?pyright/m.test(readSmallFile(path.join(folder, 'pyproject.toml')));
    // The packages of a workspace share one environment, and so one server, which sees what each does to the others.
    const folder = above.find(isConfigured) ?? (own && path.dirname(own)) ?? holding(above, python.markers)[0];
    const analysis = { diagnosticMode: 'openFilesOnly', autoSearchPaths: true };
    const libraries = venv ? below(namesIn(path.join(venv, 'lib')), 'site-packages') : [];
    return {
      program,
      args: ['--stdio'],
      folder: within(root, folder),
      settings: {
        python: { pythonPath: below(scripts, windows ? 'python.exe' : 'python')[0], analysis },
        // Its own default takes much that is only a matter of style for an error.
        basedpyright: { analysis: { ...analysis, typeCheckingMode: 'standard' } },
      },
      installs: venv ? [...libraries, 'site-packages'].map((name) => path.join(venv, 'lib', name)) : [],
    };
  },
};

const go: Kind = {
  name: 'go',
  languages: all('go', '.go'),
  manifests: /^go\.(mod|sum|work)$/,
  markers: ['go.mod'],
  advice: 'Install one with: go install golang.org/x/tools/gopls@latest.',
  // A file without its package clause would hide the errors of the whole package.
  blank: (text) => `${/^package \w+/m.exec(text)?.[0] ?? ''}\n`,
  locate(around) {
    const { GOBIN, GOPATH = path.join(os.homedir(), 'go') } = around.env;
    const installed = [...(GOBIN ? [GOBIN] : []), ...below(GOPATH.split(path.delimiter), 'bin')];
    const program = findIn(around, ['gopls']) ?? findIn(around, ['gopls'], installed);
    if (!program) return undefined;
    const options = { pullDiagnostics: true, staticcheck: false };
    const start = { program, args: [], folder: around.root, initializationOptions: options };
    return { ...start, env: { GOPROXY: 'off' }, caches: ['GOCACHE', 'GOPLSCACHE'], settings: { gopls: options } };
  },
};

/** rustup puts a `rust-analyzer` on PATH whether or not any toolchain has one. */
function isEmptyProxy(program: string, env: Environment): boolean {
  const rustup = targetStatsOf(path.join(path.dirname(program), windows ? 'rustup.exe' : 'rustup'));
  if (!rustup || rustup.size !== targetStatsOf(program)?.size) return false;
  const toolchains = path.join(env.RUSTUP_HOME || path.join(os.homedir(), '.rustup'), 'toolchains');
  return !namesIn(toolchains).some((name) => isFile(path.join(toolchains, name, 'bin', path.basename(program))));
}

const rust: Kind = {
  name: 'rust',
  languages: all('rust', '.rs'),
  manifests: /^(Cargo\.(toml|lock)|rust-toolchain(\.toml)?)$/,
  markers: ['Cargo.toml'],
  advice: 'Install one with: rustup component add rust-analyzer rust-src.',
  deletionMs: 1500,
  locate(around) {
    const program = findIn(around, ['rust-analyzer']);
    const crates = holding(around.above, ['Cargo.toml']);
    if (!program || isEmptyProxy(program, around.env)) return undefined;
    const workspace = crates.find((folder) => /^\[workspace\b/m.test(readSmallFile(path.join(folder, 'Cargo.toml'))));
    // `cargo check` sees only what is on disk, so it could not say what was wrong before an edit.
    const options = {
      checkOnSave: false,
      cachePriming: { enable: false },
      diagnostics: { experimental: { enable: true } },
    };
    return {
      program,
      args: [],
      folder: within(around.root, workspace ?? crates[0]),
      env: { CARGO_NET_OFFLINE: 'true', RUSTUP_AUTO_INSTALL: '0' },
      // Build scripts and macros are built apart from the agent's own builds, so neither waits for the other's lock.
      caches: ['CARGO_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR'],
      initializationOptions: options,
      settings: { 'rust-analyzer': options },
    };
  },
};

const databases = ['compile_commands.json', 'build/compile_commands.json', 'compile_flags.txt'];

const c: Kind = {
  name: 'c',
  languages: { ...all('c', '.c', '.h'), ...all('cpp', '.cc', '.cpp', '.cxx', '.hh', '.hpp', '.hxx') },
  manifests: /^(compile_commands\.json|compile_flags\.txt|\.clangd)$/,
  markers: [...databases, 'CMakeLists.txt', 'meson.build'],
  advice: 'Install clangd, version 14 or later.',
  // Each open file costs a whole translation unit.
  mostDependants: 8,
  locate(around) {
    const program = findIn(around, ['clangd']);
    const args = ['--use-dirty-headers', '--background-index=false', '--clang-tidy=false', '--log=error'];
    return program
      ? { program, args, folder: around.root, installs: databases.map((name) => path.join(around.root, name)) }
      : undefined;
  },
};

const builtIn = [typescript, python, go, rust, c];

type Chosen = Settings['languageServers'];
type Entry = Extract<Extract<Chosen, object>[string], object>;

/** Lays the settings of a server over the built-in one of that name, if there is one. */
function configured(name: string, entry: Entry, base: Kind | undefined): Kind {
  const { command, extensions, language, roots, env, ...rest } = entry;
  const languages = extensions?.map((one) => [one, language ?? base?.languages[one] ?? one.slice(1)]);
  const launchOf = (around: Surroundings): Launch | undefined => {
    const found = base?.locate(around);
    if (!command) return found;
    const written = command.replace(/^~(?=[\\/])/, os.homedir);
    const program = /[\\/]/.test(written) ? path.resolve(around.root, written) : findIn(around, [written]);
    return program && isFile(program) ? { args: [], folder: around.root, ...found, program } : undefined;
  };
  return {
    manifests: /^$/,
    markers: [],
    ...base,
    name,
    languages: languages ? Object.fromEntries(languages) : (base?.languages ?? {}),
    isConfigured: true,
    advice: command
      ? `Install ${command}, or correct languageServers.${name}.command in the settings.`
      : (base?.advice ?? `Give languageServers.${name} a command and extensions in the settings.`),
    locate(around) {
      const launch = launchOf(around);
      const folder = roots && { folder: within(around.root, holding(around.above, roots)[0]) };
      return launch && { ...launch, ...rest, ...folder, env: { ...launch.env, ...env } };
    },
  };
}

/** The servers in force, those of the settings first. What the user has switched off, no project switches on. */
export function kindsOf(user: Chosen, inForce: Chosen, env: NodeJS.ProcessEnv = process.env): Kind[] {
  const [own, laid] = [user, inForce].map((chosen) => (typeof chosen === 'object' ? chosen : {}));
  const entries = { ...own, ...laid };
  const names = new Set([...Object.keys(entries), ...builtIn.map(({ name }) => name)]);
  return [...names].map((name) => {
    const [entry, base] = [entries[name], builtIn.find((kind) => kind.name === name)];
    const kind = base && typeof entry !== 'object' ? base : configured(name, Object(entry), base);
    const isUnasked = entry === undefined && env.SIGHTLINE_LANGUAGE_SERVERS === 'named';
    const switches = [own?.[name], entry].map((one) => (typeof one === 'object' ? one.enabled : one));
    return { ...kind, isOff: isUnasked || [user, inForce, ...switches].includes(false) };
  });
}

export const takes = (kind: Kind, file: string): boolean => Object.hasOwn(kind.languages, path.extname(file));

/** Installed packages are not the project's sources, even where git is not told to ignore them. */
export const isSourceOf = (kind: Kind, folder: string, file: string): boolean =>
  takes(kind, file) && !/[\\/](node_modules|site-packages)[\\/]/.test(file.slice(folder.length));

export const isMarked = (kind: Kind, { above }: Surroundings): boolean =>
  kind.isConfigured === true || holding(above, kind.markers).length > 0;

export const foldersAbove = (folder: string, top: string): string[] =>
  withParents(folder).filter((one) => isInside(top, one));
