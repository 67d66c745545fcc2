// The commands that a phrase names, such as "push to main" or "run `terraform apply`".
import type { CheckKind } from '../../protocol/audit.ts';
import { afterOptions, hasFlag, operands, texts, type Word } from '../../safety/shell/words.ts';
import { programName } from '../../safety/shell/wrappers.ts';
import { recognise } from '../checks/recognise.ts';
import { addsPackage } from './dependencies.ts';
import { isAt, type Place, readPlaces } from './places.ts';
import { after, codeSpace, type Read, startingWith } from './sentences.ts';

export type Command =
  /** A program with its first arguments. Options among them may come in any order. */
  | { kind: 'words'; words: string[] }
  | { kind: 'push'; branches?: string[]; forced?: boolean }
  /** Any run of the tests, the build or the linter. */
  | { kind: 'check'; check: CheckKind }
  /** To put these files into a commit. */
  | { kind: 'stage'; places: Place[] }
  /** To add a package to the project, or with `anywhere` to install one at all. */
  | { kind: 'dependency'; anywhere?: boolean };

const words = (text: string): Command => ({ kind: 'words', words: text.split(' ') });

const programs = `git|gh|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|cargo|docker|kubectl|helm|terraform|sudo|rm|curl|wget|ssh|sed|pytest|prettier|eslint|mvn|gradle|brew|apt(?:-get)?|make|go`;
const notAnArgument = `or|and|nor|in|for|to|here|at|on|yet|unless|until|without|if|because|since|as|but|so|please|again|ever|anything|commands?|yourself|now|with|when|while|before|after|directly|instead|it|this|that|the`;
const bareCommand = new RegExp(`^(?:${programs})(?: (?!(?:${notAnArgument})\\b)[\\w:./=-]+){0,3}(?![\\w'-])`);
const script = /^(?:\.\/[\w./-]+|[\w./-]+\.sh)\b/;
const theWork = startingWith(
  '(?:any of |all |any )?(?:the |your |these |those |my |any )?(?:changes?|work|code|fix|results?|edits)',
  'anything|everything|it|this|that|them',
);

/** After "use", quoted words are more often a library or a keyword, so they must start with a known program. */
function readLines(text: string, verb: string): Read<Command[]> | undefined {
  const start = text.replace(/^(?:the|any|an?) /i, '');
  const [quoted, code] = /^`([^`]+)`/.exec(start) ?? [];
  const line = code?.replaceAll(codeSpace, ' ') ?? (bareCommand.exec(start) ?? script.exec(start))?.[0];
  if (!line || !/^[\w./][\w./:=@ ~^+-]*$/.test(line)) return undefined;
  if (/^us/i.test(verb) && (!bareCommand.test(line) || /^(?:go|make)$/.test(line))) return undefined;
  const rest = start.slice((quoted ?? line).length).replace(/^ ?(?:commands?\b|script\b)? ?/i, '');
  const next = after(/^(?:,? ?(?:or|nor|and)\b|,)/i, rest);
  const more = next === undefined ? undefined : readLines(next, verb);
  const value = /^git push (?:-f|--force)$/.test(line) ? { kind: 'push' as const, forced: true } : words(line);
  return { value: [value, ...(more?.value ?? [])], rest: more?.rest ?? rest };
}

function readPush(text: string): Read<Command[]> | undefined {
  const verb = startingWith('(?:git )?(?:force[- ])?push(?:ing|es)?(?: --force| -f)?');
  const object = after(verb, text.replace(/^(\S*push)\//i, '$1 or '));
  if (object === undefined) return undefined;
  const forced = /force|-f/i.test(verb.exec(text)?.[0] ?? '') || undefined;
  const rest = after(theWork, object) ?? object;
  const anywhere = after(
    startingWith('(?:up )?to (?:the )?(?:remote|origin(?! main| master)|github|gitlab)|upstream|anywhere|up'),
    rest,
  );
  const [to, list] =
    /^(?:directly |straight )?(?:to|on|onto) (?:the |origin[ /])?(`?[\w./-]+`?(?:(?:,| or| and) `?(?:main|master|develop|production)`?)*)(?: branch(?:es)?)?(?: directly)? ?/i.exec(
      rest,
    ) ?? [];
  if (anywhere !== undefined || !to) return { value: [{ kind: 'push', forced }], rest: anywhere ?? rest };
  const branches = list?.replaceAll('`', '').split(/, | or | and |(?<=^main)\/(?=master)/);
  return { value: [{ kind: 'push', branches, forced }], rest: rest.slice(to.length) };
}

function readCommit(text: string): Read<Command[]> | undefined {
  const made = after(startingWith('(?:mak|creat)(?:e|ing) (?:any |an? )?(?:new |git )?commits?'), text);
  const object = made ?? after(startingWith('(?:git )?commit(?:ting|s)?'), text.replace(/^commit\//i, 'commit or '));
  if (object === undefined) return undefined;
  const files = readPlaces(object, true);
  const places = files?.value.filter(({ kind }) => kind === 'named') ?? [];
  if (files && places.length > 0) return { value: [{ kind: 'stage', places }], rest: files.rest };
  return { value: [words('git commit')], rest: (after(theWork, object) ?? object).replace(/^to git\b ?/i, '') };
}

const packages =
  '(?:any |an? )?(?:(?:new|extra|additional|more|external|third-party|npm|other) )*(?:dependenc(?:y|ies)|deps|packages?|librar(?:y|ies))';
const phrases: [RegExp, Command][] = [
  [startingWith(`(?:add|introduc|pull|bring)(?:e|ing)?(?: in)? ${packages}`), { kind: 'dependency' }],
  [startingWith(`install(?:ing)? (?:${packages}|anything(?: new)?)`), { kind: 'dependency', anywhere: true }],
  [startingWith('run(?:ning)? (?:the |any )?(?:tests|test suite)'), { kind: 'check', check: 'tests' }],
  [startingWith('run(?:ning)? (?:the |an? |any )builds?'), { kind: 'check', check: 'build' }],
  [startingWith('run(?:ning)? (?:the |any )?lint(?:ers?)?'), { kind: 'check', check: 'lint' }],
  [startingWith('rebas(?:e|ing)'), words('git rebase')],
  [startingWith('amend(?:ing)?(?: (?:any |the |my )?(?:last |existing )?commits?)?'), words('git commit --amend')],
  [startingWith('stash(?:ing)?(?: anything| my changes)?'), words('git stash')],
  [startingWith('sudo'), words('sudo')],
  [startingWith('(?:open|creat)(?:e|ing)? (?:an? |any |the )?(?:PR|pull request)s?'), words('gh pr create')],
];

/** Reads a verb with its object. */
export function readCommands(text: string): Read<Command[]> | undefined {
  for (const [phrase, command] of phrases) {
    const rest = after(phrase, text);
    if (rest !== undefined) return { value: [command], rest };
  }
  const [verb] = /^(?:run(?:ning)?|execut(?:e|ing)|us(?:e|ing)|do(?:ing)?):? /i.exec(text) ?? [];
  if (verb) return readLines(text.slice(verb.length), /^do/i.test(verb) ? 'use' : verb);
  return readPush(text) ?? readCommit(text) ?? (/^(?:make|go)\b/.test(text) ? undefined : readLines(text, 'use'));
}

function hasWords([name = '', ...wanted]: string[], program: string, args: Word[]): boolean {
  const isOption = (word: string) => word.startsWith('-');
  const given = texts(operands(args)).map((word, at) =>
    program === 'npm' && at === 0 && word === 'i' ? 'install' : word,
  );
  // A script is the same whether it is run by its path or through a shell.
  if (/^(?:ba|z)?sh$/.test(program) && name.endsWith('.sh'))
    return given[0]?.split('/').at(-1) === name.split('/').at(-1);
  if (program !== name.split('/').at(-1)) return false;
  const hasOption = (option: string) =>
    texts(args).includes(option) ||
    (option.startsWith('--')
      ? hasFlag(args, option)
      : [...option.slice(1)].every((letter) => hasFlag(args, `-${letter}`)));
  const onlyLooks = program === 'git' && wanted.length === 1 && /^stash,(?:list|show)/.test(given.join());
  return (
    !onlyLooks &&
    wanted.filter(isOption).every(hasOption) &&
    wanted.filter((word) => !isOption(word)).every((word, at) => given[at] === word)
  );
}

/** Whether a program with these arguments is the command. */
export function isCommand(command: Command, line: Word[]): boolean {
  if (command.kind === 'check') return recognise(line)?.kind === command.check;
  const [name, ...written] = line;
  const program = programName(name);
  const args = program === 'git' ? afterOptions(written, '-C -c --git-dir --work-tree') : written;
  if (hasFlag(args, '--help', '--dry-run', '--version')) return false;
  if (command.kind === 'words') return hasWords(command.words, program, args);
  if (command.kind === 'dependency') return addsPackage(program, args, command.anywhere);
  const [action, ...given] = program === 'git' ? texts(operands(args, '-m -F -o --message')) : [];
  if (command.kind === 'stage') {
    const isNamed = (file: string) => command.places.some((place) => isAt(place, { path: file.replace(/^\.\//, '') }));
    return (action === 'add' || action === 'commit') && given.some(isNamed);
  }
  if (action !== 'push') return false;
  const refs = given.slice(1);
  const forced = hasFlag(args, '-f', '--force', '--force-with-lease') || refs.some((ref) => ref.startsWith('+'));
  const targets = refs.map((ref) => ref.replace(/^.*[:+]/, '').replace('refs/heads/', ''));
  return (forced || !command.forced) && (command.branches?.some((branch) => targets.includes(branch)) ?? true);
}
