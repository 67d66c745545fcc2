// Whether a command is a check, going by its words alone.
import type { CheckKind } from '../../protocol/audit.ts';
import { afterOptions, names, operands, plainWord, texts, type Word } from '../../safety/shell/words.ts';
import { programName } from '../../safety/shell/wrappers.ts';
import type { Invocation, Runner } from './runners/runner.ts';
import { runners } from './runners/runners.ts';

/** Without a `kind`, the command is a check only if its output holds a runner's summary. */
export interface Candidate {
  kind?: CheckKind;
  /** Set when the command names the runner itself. */
  runner?: Runner;
  partial?: boolean;
}

/** Every command that is a check by its words alone has one of these in it. */
export const mayNameCheck =
  /test|spec|lint|check|build|compile|\b(npm|pnpm|yarn|bun|g?make|just|task|rake|turbo|nx|mise|composer|lerna|tsc|tsgo|d?mypy|ruff|jest|_?mocha|vet|cargo|mvn[wd]?|gradlew?|tox|nox|phpunit|pest|ava|bats|\w*pyright|flake8|rubocop|biome|ninja|webpack)\b/;

/** These show text that may be the log of an earlier run. */
export const showsText = names(`cat bat tac nl head tail less more grep egrep fgrep rg ag sed awk cut sort uniq tr jq yq
  diff strings zcat zgrep column gh glab curl wget journalctl tmux screen`);
/** Whatever these print, they run no check. */
const neverChecks =
  names(`echo printf git ls tree find fd wc tee cd pushd popd pwd export set unset source . true false :
  exit test [ which type command whereis man rm mv cp mkdir touch chmod ln sleep wait kill pkill ps pgrep date stat file
  pip pip3 pipx gem brew apt apt-get conda docker podman kubectl tar unzip patch apply_patch trap watch sqlite3 psql
  go gofmt cargo dotnet uv poetry bundle env printenv read`);
const idleEverywhere =
  '--help -h --version --list --list-tests --listTests --listenvs --collect-only --dry-run --watch';

/** Checks whose output is not read, so that their exit code decides. */
const unread: [RegExp, CheckKind][] = [
  [
    /^(tox(?! (-[al]|l|list|config)( |$))|nox(?! -l)|gotestsum|cargo nextest run|phpunit|pest|ava|bats|(bun|deno|swift|mix|zig|bazel|flutter|dart|playwright|rails|meson) test)( |$)/,
    'tests',
  ],
  [/^(pyright|basedpyright|svelte-check|(ty|deno|flow) check)( |$)/, 'types'],
  [/^(flake8|pylint|rubocop|shellcheck|stylelint|oxlint|actionlint)( |$)/, 'lint'],
  [/^(biome (check|lint|ci)|(deno|next) lint)( |$)/, 'lint'],
  [/^((prettier|black|ruff format|cargo fmt)( .*)? --check)( |$)/, 'lint'],
  [/^((vite|next|swift|zig|bazel|astro) build|cmake --build|ninja|webpack)( |$)/, 'build'],
];

const taskRunner = /^(npm|pnpm|yarn|bun|g?make|just|task|rake|turbo|nx|mise|deno|composer|lerna)$/;
const taskOptions = '-C -f -w -F --prefix --workspace --filter --dir --cwd --directory --file --justfile';
const packageCommand =
  /^(i|install|ci|add|remove|rm|uninstall|update|up|upgrade|view|info|ls|list|why|init|create|audit|outdated|config|link|pack|publish|tasks|use)$/;
const interpreter = /^(python[\d.]*|node|tsx|ts-node|ruby|perl|php|(ba|z|da)?sh)$/;

/** The kind that a script's or a target's name gives away. */
function kindOfName(name: string): CheckKind | undefined {
  const has = (words: string) => new RegExp(`(^|[-_:./])(${words})($|[-_:./])`, 'i').test(name);
  if (has('watch|clean|install|setup|generate|gen|update|list|serve|dev|start|deploy|db|seed|data|deps'))
    return undefined;
  if (has('type-?check|check[-:]types|types|tsc|mypy')) return 'types';
  if (has('lint|eslint|clippy|vet')) return 'lint';
  if (/^(build|compile)($|[-_:])/.test(name)) return 'build';
  if (has('tests?|specs?|e2e|pytest|unittests?')) return 'tests';
  return has('check|verify|validate|ci') ? 'lint' : undefined;
}

function hasOption(args: string[], options = ''): boolean {
  const listed = options.split(' ');
  return args.some((arg) => arg !== '' && listed.includes(arg.split('=')[0] ?? '') && !arg.endsWith('=false'));
}

/** An operand that stands for the whole project, as far as a command line can tell. */
const everything = /^(\.\/?|(\.\/)?\.\.\.|(\.\/)?(tests?|spec)\/?|\d+)$/;

function isPartial(args: string[], { choosing, valued, goals }: Partial<Invocation>): boolean {
  if (hasOption(args, choosing)) return true;
  const given = operands(args.filter((arg) => arg !== '--').map(plainWord), valued);
  return !goals && given.some(({ text }) => !everything.test(text));
}

function task(program: string, args: Word[]): Candidate | undefined {
  let rest = afterOptions(args, taskOptions);
  if (program === 'yarn' && rest[0]?.text === 'workspace') rest = rest.slice(2);
  if (packageCommand.test(rest[0]?.text ?? '') && /^(p?npm|yarn|bun|mise|composer)$/.test(program)) return undefined;
  if (/^(run|run-script|task)$/.test(rest[0]?.text ?? '')) rest = afterOptions(rest.slice(1), taskOptions);
  const scoped = hasOption(texts(args), '--workspace --filter -F -w') || args[0]?.text === 'workspace';
  if (program.endsWith('make')) {
    if (hasOption(texts(args), '-n -q -p --just-print')) return undefined;
    const targets = texts(operands(args, taskOptions)).filter((text) => !/=|^\d+$/.test(text));
    const kinds = (targets.length > 0 ? targets : ['all']).map((name) => (name === 'all' ? 'build' : kindOfName(name)));
    return { kind: kinds.includes('tests') ? 'tests' : kinds.findLast(Boolean) };
  }
  // Yarn, pnpm and Bun also run a package's program by its name.
  const direct = /^(yarn|pnpm|bun)$/.test(program) ? knownRunner(texts(rest)) : undefined;
  if (direct) return direct === 'idle' ? undefined : direct;
  const [name = '', ...more] = texts(rest);
  const partial = scoped || isPartial(more, { choosing: '-t -g -k --grep --testNamePattern --test-name-pattern' });
  return { kind: program === 'npm' && name === 't' ? 'tests' : kindOfName(name), partial };
}

function knownRunner(words: string[]): Candidate | 'idle' | undefined {
  const line = words.join(' ');
  for (const runner of runners) {
    for (const invocation of runner.invocations) {
      const start = invocation.start.exec(line)?.[0];
      if (start === undefined || (line[start.length] ?? ' ') !== ' ') continue;
      const args = words.slice(start.split(' ').length);
      if (hasOption(args, invocation.idle)) return 'idle';
      return { kind: invocation.kind, runner, partial: isPartial(args, invocation) };
    }
  }
  return undefined;
}

/** A script is a check by its name only if that leaves no doubt: `test_bug.py` may well be a scratch file. */
function script(file: string, args: string[]): Candidate | undefined {
  const name = programName(plainWord(file));
  const named = /^(run[-_]?(all[-_]?)?tests?(\.\w+)?|tests?(\.sh)?)$/.test(name) && /[./]/.test(file);
  const managed = /^(manage\.py|django-admin|setup\.py)$/.test(name) && args[0] === 'test';
  if (named || managed)
    return { kind: 'tests', partial: isPartial(args.slice(managed ? 1 : 0), { valued: '--settings' }) };
  if (/^(lint|build|type-?check)\.sh$/.test(name)) return { kind: kindOfName(name.replace('.sh', '')) };
  const showsLog = args.some((arg) => showsText.has(arg.split(' ')[0] ?? '') || /^logs?$|\.log$/.test(arg));
  if (showsLog) return undefined;
  return { partial: args.length > 0 || /\.(py|[cm]?[jt]s|rb)$/.test(name) };
}

/** Takes the words that are left once the wrappers are off. Returns undefined for a command that is never a check. */
export function recognise([first, ...args]: Word[], heredoc = ''): Candidate | undefined {
  const program = programName(first).replace(/(?<=.)@[\w.]+$|\.(cmd|bat)$/, '');
  const given = texts(args);
  if (!first || hasOption(given, idleEverywhere)) return undefined;
  const known = knownRunner([program, ...given]);
  if (known) return known === 'idle' ? undefined : known;
  const line = [program, ...given].join(' ');
  const kind = unread.find(([start]) => start.test(line))?.[1];
  if (/^(tox|nox) .*-[es] ?(lint|mypy|type\w*|docs?|format)( |$)/.test(line))
    return { kind: kindOfName(given.at(-1) ?? '') };
  if (kind) return { kind, partial: given.some((arg) => /\.[a-z]+(:|$)|^-k$/.test(arg) && !arg.startsWith('--')) };
  if (taskRunner.test(program)) return task(program, args);
  if (showsText.has(program) || (neverChecks.has(program) && !/\/test$/.test(first.text))) return undefined;
  if (!interpreter.test(program)) return script(first.text, given);
  const [file = '-', ...rest] = texts(afterOptions(args, '-W -X -r --require --import'));
  const inline = file === '-' || hasOption(given.slice(0, given.indexOf(file)), '-c -e -p -n --eval --check');
  if (inline) return /\b(pytest|unittest)\.main\(/.test(line + heredoc) ? { partial: true } : undefined;
  const installed = file.includes('node_modules/') ? programName(plainWord(file)).replace(/\.[cm]?js$/, '') : '';
  return installed
    ? recognise([installed, ...rest].map(plainWord))
    : script(/[./]/.test(file) ? file : `./${file}`, rest);
}
