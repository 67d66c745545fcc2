// Programs whose work is to run another command.
import path from 'node:path';
import { afterOptions, hasFlag, names, operands, optionValues, plainWord, texts, type Word } from './words.ts';

interface Unwrapped {
  /** The wrapper does something of its own, so it is judged beside what it runs. */
  counts?: boolean;
  commands?: Word[][];
  script?: string;
  folder?: Word;
}

export const shells = names('sh bash zsh dash ksh ash fish');
export const privileged = names('sudo sudoedit doas su pkexec run0 runuser');

export const programName = (word: Word | undefined): string =>
  path.posix.basename(word?.text ?? '').replace(/\.exe$/i, '');

/** These wrappers only run their arguments. Each is listed with its options that take a value. */
const transparent = new Map([
  ['builtin', ''],
  ['busybox', ''],
  ['command', ''],
  ['coproc', ''],
  ['exec', '-a'],
  ['ionice', '-c -n'],
  ['nice', '-n --adjustment'],
  ['nohup', ''],
  ['setsid', ''],
  ['stdbuf', '-i -o -e'],
  ['time', '-f --format -o --output'],
]);

/** Tools that set up an environment and then run the rest of their arguments. */
const runners = /^((uv|poetry|pipenv|pdm|hatch|conda) run|(bundle|pnpm|npm|yarn|mise) exec)$/;

/** Version managers have users `eval` these commands in a start-up file. They only print settings. */
const toolchainSetup = [
  '(pyenv|rbenv|nodenv|goenv|jenv|plenv|phpenv|swiftenv) (virtualenv-)?init',
  '(fnm|opam|mise|rtx) env',
  '(mise|rtx) (activate|hook-env)',
  'direnv (export|hook)',
  '(conda|mamba|micromamba) shell[. ]\\w+',
  '(brew|devbox) shellenv',
  'pixi shell-hook',
  'poetry env activate',
  'pdm venv activate',
  'luarocks path',
  'ssh-agent',
];
const toolchainOutput = new RegExp(
  String.raw`^\$\((?:command )?(?:(?:[/~]|\$\w+/)[\w./-]*/)?(?:${toolchainSetup.join('|')})(?: [\w .=/@-]*)?(?: ?2> ?/dev/null)?\)$`,
);

/** Whether these are the arguments of an `eval` such as `eval "$(pyenv init -)"`. */
export const loadsToolchain = ([first, ...more]: Word[]): boolean =>
  first?.dynamic === true && more.length === 0 && toolchainOutput.test(first.text);

const fromInput: Word = { text: '$input', dynamic: true, glob: false };
const joined = (words: Word[]) => texts(words).join(' ');

function xargs(args: Word[], [source, ...searched]: Word[]): Unwrapped {
  const command = afterOptions(args, '-I -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file');
  const options = args.slice(0, args.length - command.length);
  const mark = optionValues(options, '-I', '--replace')[0]?.text;
  const filled = command.map((word) => (mark && word.text.includes(mark) ? { ...word, dynamic: true } : word));
  const program = command.length > 0 ? filled : [plainWord('echo')];
  const counts = hasFlag(options, '-a', '--arg-file');
  // `find … | xargs rm` is `find … -exec rm`, as long as find prints only what it finds.
  const found =
    source?.text === 'find' &&
    searched.every(({ text, dynamic }) => !dynamic && !/^-(f?printf|f?ls|files0)/.test(text));
  const input = found && !counts && programName(program[0]) === 'rm' ? findResults(searched) : [fromInput];
  return { commands: [mark ? program : [...program, ...input]], counts };
}

function findStarts(args: Word[]): Word[] {
  const rest = args.filter(({ text }) => !/^-[HLP]$/.test(text));
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  const starts = rest.slice(0, end < 0 ? undefined : end);
  return starts.length > 0 ? starts : [plainWord('.')];
}

/** Stand-ins for what `find` finds: something in each starting folder, or all of it when nothing narrows the search. */
export function findResults(args: Word[]): Word[] {
  const narrowed = args.some(({ text }) => /^-(i?name|i?path|i?regex|empty|newer|[acm](time|min)|size)$/.test(text));
  return findStarts(args).map((start) => (narrowed ? { ...start, text: `${start.text}/{}` } : start));
}

function find(args: Word[]): Unwrapped {
  const commands = args.flatMap(({ text }, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return [];
    const end = args.findIndex((word, index) => index > at && /^[;+]$/.test(word.text));
    const command = args.slice(at + 1, end < 0 ? undefined : end);
    const fill = (word: Word) => (word.text.includes('{}') ? { ...word, dynamic: true } : word);
    return [command.flatMap((word) => (word.text === '{}' ? findResults(args) : [fill(word)]))];
  });
  return { counts: true, commands };
}

function env(args: Word[]): Unwrapped | undefined {
  const command = afterOptions(args, '-u --unset -C --chdir -S --split-string').filter(
    ({ text }, at) => at > 0 || text !== '-',
  );
  const options = args.slice(0, args.length - command.length);
  const split = optionValues(options, '-S', '--split-string');
  if (split.length > 0) return { script: joined([...split, ...command]) };
  return command.length > 0 ? { commands: [command], folder: optionValues(options, '-C', '--chdir')[0] } : undefined;
}

function git([subcommand, ...args]: Word[]): Unwrapped | undefined {
  const scripts = subcommand?.text === 'rebase' ? optionValues(args, '-x', '--exec') : [];
  if (scripts.length > 0) return { counts: true, script: texts(scripts).join('\n') };
  const form = `${subcommand?.text} ${args[0]?.text}`;
  if (form === 'submodule foreach') return { counts: true, script: joined(afterOptions(args.slice(1))) };
  return form === 'bisect run' ? { counts: true, commands: [args.slice(1)] } : undefined;
}

export const shellOperands = (args: Word[]): Word[] =>
  afterOptions(
    args.map((word) => (/^[-+][a-z]*[oO]$/.test(word.text) ? plainWord('-o') : word)),
    '-o --rcfile --init-file',
  );

function shell(args: Word[], input: string | undefined): Unwrapped | undefined {
  const rest = shellOperands(args);
  const options = args.slice(0, args.length - rest.length);
  const counts = hasFlag(options, '-i', '--rcfile', '--init-file');
  if (hasFlag(options, '-c')) return { script: rest[0]?.text ?? '', counts };
  return input !== undefined && (rest.length === 0 || hasFlag(options, '-s')) ? { script: input, counts } : undefined;
}

/**
 * What a command runs in its turn, or undefined when it is no wrapper. `input` is its here-document, and
 * `feeder` the command that is piped into it.
 */
export function unwrap(
  program: string,
  args: Word[],
  input: string | undefined,
  feeder: Word[],
): Unwrapped | undefined {
  if (shells.has(program)) return shell(args, input);
  if (privileged.has(program)) {
    const script = program === 'su' ? optionValues(args, '-c', '--command')[0]?.text : undefined;
    return { counts: true, script, commands: script ? [] : [afterOptions(args, '-u -g -h -p -C -D --user --group')] };
  }
  if (runners.test(`${program} ${args[0]?.text}`)) {
    return { counts: true, commands: [afterOptions(args.slice(1), '-n --name --with -p --python')] };
  }
  const valued = transparent.get(program);
  if (valued !== undefined) {
    const command = afterOptions(args, valued);
    const options = args.slice(0, args.length - command.length);
    if (program === 'command' && hasFlag(options, '-v', '-V')) return undefined;
    return { commands: [command], counts: program === 'time' && hasFlag(options, '-o', '--output') };
  }
  switch (program) {
    case 'env':
      return env(args);
    case 'xargs':
      return xargs(args, feeder);
    case 'find':
      return find(args);
    case 'git':
      return git(args);
    case 'timeout':
      return { commands: [afterOptions(args, '-s -k --signal --kill-after').slice(1)] };
    case 'eval':
      return loadsToolchain(args) ? undefined : { script: joined(args) };
    case 'trap':
      return { script: operands(args).length > 1 ? operands(args)[0]?.text.replace(/^-$/, '') : '' };
    case 'watch':
      return { script: joined(afterOptions(args, '-n --interval')) };
    case 'flock':
    case 'taskset': {
      const script = program === 'flock' ? optionValues(args, '-c')[0]?.text : undefined;
      return { counts: true, script, commands: script ? [] : [afterOptions(args, '-w -E').slice(1)] };
    }
    case 'npx':
    case 'bunx':
    case 'xvfb-run':
    case 'strace':
      return { counts: true, commands: [afterOptions(args, '-p --package -s -o -e')] };
    default:
      return undefined;
  }
}
