// From a command's words to the program that does the work.
import { afterOptions, optionValues, plainWord, texts, type Word } from '../../safety/shell/words.ts';
import { programName, unwrap } from '../../safety/shell/wrappers.ts';

export interface Unwrapped {
  words: Word[];
  /** The text that a shell is given, as by `bash -c`. */
  script?: string;
  folder?: string;
}

const deepest = 12;
const containerOptions = `-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network
  --platform --entrypoint --mount -f --file --profile`.replace(/\s+/g, ' ');
const environmentOptions = `--with --with-requirements --extra --group --package --project --directory --python -p
  --from --env-file -n --name -e --environment --filter -F -C --dir -w --workspace --prefix`.replace(/\s+/g, ' ');
const environments =
  /^((uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|(micro)?mamba) run|(bundle|rbenv|pyenv|asdf|p?npm|yarn) exec|(pnpm|yarn) dlx|bun x)$/;

/** Wrappers that the policy has no need to see through. */
function wrappedCommand(program: string, args: Word[]): Word[] | undefined {
  const given = texts(args);
  if (/^(python[\d.]*|py|pypy3?|coverage|\$.+)$/.test(program)) {
    const options = program === 'coverage' && given[0] === 'run' ? args.slice(1) : args;
    const operands = afterOptions(options, '-W -X --source --rcfile');
    const isModule = options[options.length - operands.length - 1]?.text === '-m';
    return isModule || options !== args ? operands : undefined;
  }
  if (/^(docker|podman)(-compose)?$/.test(program)) {
    const [verb, ...rest] = afterOptions(given[0] === 'compose' ? args.slice(1) : args, containerOptions);
    return /^(exec|run)$/.test(verb?.text ?? '') ? afterOptions(rest, containerOptions).slice(1) : undefined;
  }
  if (/^(mise|rtx|devbox|dotenv|kubectl|op|doppler)$/.test(program) && given.includes('--') && given[0] !== 'run')
    return args.slice(given.indexOf('--') + 1);
  if (program === 'direnv' && given[0] === 'exec') return args.slice(2);
  if (program === 'nix' && given.includes('-c')) return args.slice(given.indexOf('-c') + 1);
  if (program === 'gtimeout') return [plainWord('timeout'), ...args];
  if (/^(uvx|pnpx|cross-env|c8|nyc|corepack)$/.test(program)) return afterOptions(args, environmentOptions);
  const [verb, ...rest] = afterOptions(args, environmentOptions);
  return environments.test(`${program} ${verb?.text}`) ? afterOptions(rest, environmentOptions) : undefined;
}

export function unwrapped(all: Word[], heredoc?: string): Unwrapped {
  let words = all;
  let folder: string | undefined;
  for (let depth = 0; depth < deepest; depth++) {
    const nameAt = words.findIndex(({ text }) => !/^\w+=/.test(text));
    words = nameAt < 0 ? [] : words.slice(nameAt);
    const [program, args] = [programName(words[0]), words.slice(1)];
    // These run their command any number of times, or later, so its exit code is not theirs.
    if (/^(find|git|trap|watch|coproc)$/.test(program)) break;
    const own = wrappedCommand(program, args);
    const inner = own ? { commands: [own] } : unwrap(program, args, heredoc, []);
    if (inner?.script !== undefined) return { words, script: inner.script, folder };
    if (!inner?.commands?.[0]?.length) break;
    folder =
      inner.folder?.text ?? (program === 'uv' ? optionValues(args, '--directory')[0]?.text : undefined) ?? folder;
    words = inner.commands[0];
  }
  return { words, folder };
}
