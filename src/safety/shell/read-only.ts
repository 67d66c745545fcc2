// Programs that can be shown to change nothing. One that is not listed is not known to be safe.
import { hasFlag, names, operands, optionValues, type Word } from './words.ts';

/** These programs are read-only whatever their arguments. */
const always = names(`: [ true false test echo pwd cd pushd popd dirs exit return break continue wait sleep shift
  ls dir cat tac head tail wc nl cut tr paste join comm fold column rev expand od hexdump strings cmp diff grep egrep
  fgrep zcat zgrep jq stat du df basename dirname realpath readlink which whereis type whoami id groups uname arch nproc
  uptime free ps pgrep lsof netstat printenv locale tty seq expr md5sum sha1sum sha256sum sha512sum shasum cksum`);

const reportsVersion = names(`node npm pnpm yarn bun deno python python3 pip pip3 uv ruby cargo rustc go java gcc g++
  clang make cmake docker bash gh php perl dotnet curl`);

const without =
  (...flags: string[]) =>
  (args: Word[]) =>
    !hasFlag(args, ...flags);

/** Line ranges, printing, deleting, and substitutions without the flags that write or run. */
const address = String.raw`(?:\d+|\$|/(?:[^/\\]|\\.)*/)`;
const substitution = ['/', '|', '#'].map(
  (mark) => String.raw`s(?:[${mark}](?:[^${mark}\\[]|\\.|\[[^\]${mark}]*\])*){2}[${mark}][gpiI\d]*`,
);
const sedStep = String.raw`(?:${address}(?:,(?:${address}|\+\d+))?)?!?(?:[pdq=]|${substitution.join('|')})`;
const printingSed = new RegExp(String.raw`^\s*${sedStep}(?:\s*;\s*${sedStep})*[\s;]*$`);

function sed(args: Word[]): boolean {
  const given = optionValues(args, '-e', '--expression');
  const scripts = given.length > 0 ? given : operands(args).slice(0, 1);
  const plainOptions = args.every(
    ({ text }) => !text.startsWith('-') || /^(-[nErsuz]+|-e|--quiet|--regexp-extended)$/.test(text),
  );
  return plainOptions && scripts.every(({ text }) => printingSed.test(text));
}

function awk(args: Word[]): boolean {
  const script = operands(args, '-F -v')[0]?.text ?? '';
  const plainOptions = args.every(({ text }) => !/^-[^Fv]/.test(text));
  return plainOptions && !/system|getline|@|(?<!\|)\|(?!\|)|print[\s\S]*>/.test(script);
}

const subcommands = (list: string) => (args: Word[]) => names(list).has(args[0]?.text ?? '');

/** These programs are read-only with some arguments, so every argument must be known. */
const sometimes = new Map<string, (args: Word[]) => boolean>([
  ['sed', sed],
  ['awk', awk],
  ['find', (args) => !args.some(({ text }) => /^-(delete|fprint[f0]?|fls)$/.test(text))],
  ['rg', without('--pre', '--hostname-bin')],
  ['fd', without('-x', '-X', '--exec', '--exec-batch')],
  ['sort', without('-o', '--output', '--compress-program')],
  ['ss', without('-K', '-D', '--kill', '--diag')],
  ['tree', without('-o', '-R')],
  ['file', without('-C', '--compile')],
  ['base64', without('-o', '--output')],
  ['date', (args) => !hasFlag(args, '--set') && !args.some(({ text }) => /^-u?s/.test(text))],
  ['uniq', (args) => operands(args, '-f -s -w').length < 2],
  ['xxd', (args) => operands(args, '-l -s -c -g').length < 2],
  ['hostname', (args) => args.length === 0],
  ['env', (args) => args.length === 0],
  ['command', (args) => hasFlag(args, '-v', '-V')],
  ['set', (args) => args.every(({ text }) => /^([-+][euxo]+|pipefail|errexit|nounset)$/.test(text))],
  ['read', (args) => operands(args, '-d -p').every(({ text }) => isHarmlessVariable(text))],
  ['npm', subcommands('ls list root prefix explain')],
  ['pip', subcommands('list show freeze')],
  ['pip3', subcommands('list show freeze')],
  ['go', (args) => subcommands('version env')(args) && !hasFlag(args, '-w', '-u')],
]);

export function isReadOnly(program: string, args: Word[]): boolean {
  if (always.has(program)) return true;
  if (program === 'printf') return !args[0]?.dynamic && !args[0]?.text.startsWith('-v');
  if (reportsVersion.has(program) && args.length === 1 && /^(--version|-V)$/.test(args[0]?.text ?? '')) return true;
  if (args.length === 1 && /^((node|npm|pnpm|yarn|ruby|php) -v|javac? -version)$/.test(`${program} ${args[0]?.text}`))
    return true;
  return !args.some(({ dynamic }) => dynamic) && (sometimes.get(program)?.(args) ?? false);
}

/** Variables such as PATH, LD_PRELOAD and GIT_DIR change what a command runs. These, and a script's own, do not. */
export function isHarmlessVariable(assignment: string): boolean {
  const name = assignment.split(/\+?=/)[0] ?? '';
  if (/^(GIT_)?PAGER=(cat)?$/.test(assignment)) return true;
  if (/^(GIT_(SEQUENCE_)?)?EDITOR=(true|:)$/.test(assignment)) return true;
  if (/^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|TERMINAL_PROMPT|MERGE_AUTOEDIT)$/.test(name)) return true;
  if (/^[a-z][a-z\d_]*$/.test(name)) return !/path$|_proxy$|^npm_/.test(name);
  return /^(CI|TZ|LANG|LC_[A-Z]+|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|NODE_ENV|RUST_BACKTRACE|PYTHONUNBUFFERED|IFS)$/.test(
    name,
  );
}
