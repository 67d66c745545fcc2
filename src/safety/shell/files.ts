// The files that a command names, and what it does to them.
import { checkedOutFiles, type GitCommand } from './git.ts';
import { hasFlag, names, operands, optionValues, plainWord, type Word } from './words.ts';
import { findResults } from './wrappers.ts';

export interface NamedFile {
  word: Word;
  /** `mention` is an argument of a program that we do not know, which may or may not be a file. */
  access: 'read' | 'write' | 'mention';
  /** It removes or moves all that lies inside as well. */
  deep?: boolean;
  /** It is where a copy would land if its target were a folder. */
  derived?: boolean;
}

/** These programs see names and sizes, never contents. */
const namesOnly =
  names(`: [ test echo printf cd pushd ls dir tree stat du df basename dirname realpath readlink which type
  fd sleep seq expr tr`);
const readers = names(`cat tac head tail less more nl wc cut paste join comm fold column rev od xxd hexdump strings cmp
  diff base64 uniq zcat bat source . md5sum sha1sum sha256sum sha512sum shasum`);
/** Their first operand is a pattern or a script, unless an option gives it. */
const searchers = names('grep egrep fgrep zgrep rg ag sed awk jq');
const writers = names('touch mkdir rmdir tee truncate unlink shred');
const copiers = names('cp install ln rsync scp');
/** These options take the next word, which is then neither the pattern nor a file. */
const searchOptions = [
  '-e -f -A -B -C -m -g -t --regexp --expression --file --glob --iglob --include --exclude --exclude-dir',
  '--type --type-not --after-context --before-context --max-count --max-depth --max-columns --sort --replace',
].join(' ');
const valuedOptions = new Map([
  ['jq', ''],
  ['sed', '-e -f --expression'],
  ['awk', '-F -v -f'],
  ['rg', `${searchOptions} -T -M -j -d -r`],
]);
/** With no other option, `git log` shows which commits changed a file, and not how. */
const namesOnlyLog =
  /^(--|-\d+|-n|--(grep|all|oneline|follow|full-history|name-only|name-status|stat|(diff-filter|format|pretty)=.*))$/;
const namesOnlyGit = names('status check-ignore check-attr ls-files ls-tree commit branch tag reset switch config');

const as = (access: NamedFile['access'], words: Word[], deep = false) => words.map((word) => ({ word, access, deep }));

const afterSign = (word: Word) => ({ ...word, text: word.text.slice(1) });

/** Each argument, and the value in `--file=x`, `@x` and `HEAD:x`. */
const mentions = (args: Word[]) =>
  as(
    'mention',
    args.flatMap((word) => {
      if (/^--(exclude|ignore)/.test(word.text)) return [];
      const value = /^[^=:@\s]*[=:@]+(.+)$/.exec(word.text)?.[1];
      return value ? [word, { ...word, text: value }] : [word];
    }),
  );

function copied(program: string, args: Word[]): NamedFile[] {
  const given = operands(args, '-t -m --exclude');
  const [folder] = program === 'rsync' ? [] : optionValues(args, '-t', '--target-directory');
  const target = folder ?? given.pop();
  if (!target) return [];
  // The target may be a folder, in which each source keeps its name.
  const inside = given.map(({ text }) => ({ ...target, text: `${target.text}/${text.split('/').at(-1)}` }));
  return [
    ...as('read', given),
    ...as('write', program === 'mv' ? given : [], true),
    ...as('write', [target]),
    ...as('write', inside).map((file) => ({ ...file, derived: true })),
  ];
}

function searched(program: string, args: Word[]): NamedFile[] {
  const scripted = program !== 'jq' && hasFlag(args, '-e', '-f', '--regexp', '--expression', '--file');
  const inPlace = program === 'sed' && hasFlag(args, '-i', '--in-place');
  // Only some systems give `--context` a number, and `sed -i` an empty suffix.
  const isOptionalValue = (word: Word) =>
    word.text === '' ? inPlace : /^\d+$/.test(word.text) && args[args.indexOf(word) - 1]?.text === '--context';
  const files = operands(args, valuedOptions.get(program) ?? searchOptions)
    .filter((word) => !isOptionalValue(word))
    .slice(scripted ? 0 : 1);
  return [...as('read', [...files, ...optionValues(args, '-f', '--file')]), ...as('write', inPlace ? files : [])];
}

export function namedFiles(program: string, args: Word[]): NamedFile[] {
  if (namesOnly.has(program)) return [];
  if (readers.has(program)) return as('read', operands(args));
  if (searchers.has(program)) return searched(program, args);
  if (writers.has(program)) return as('write', operands(args, '-s -m -d -t -r'));
  if (copiers.has(program) || program === 'mv') return copied(program, args);
  switch (program) {
    case 'rm':
      return as('write', operands(args), hasFlag(args, '-r', '-R', '--recursive'));
    case 'rimraf':
      return as('write', operands(args), true);
    case 'find':
      return as('write', args.some(({ text }) => text === '-delete') ? findResults(args) : [], true);
    case 'chmod':
    case 'chown':
    case 'chgrp':
      return as('write', operands(args).slice(args.some(({ text }) => /^-[rwx]+$/.test(text)) ? 0 : 1));
    case 'dd':
      return [
        ...as('read', optionValues(args, 'if').map(afterSign)),
        ...as('write', optionValues(args, 'of').map(afterSign)),
      ];
    case 'sort':
      return [...as('read', operands(args, '-o -k -t')), ...as('write', optionValues(args, '-o', '--output'))];
    case 'curl':
      return [...mentions(args), ...as('write', optionValues(args, '-o', '--output'))];
    case 'wget':
      return [
        ...mentions(args),
        ...as(
          'write',
          optionValues(args, '-O', '--output-document').filter(({ text }) => text !== '-'),
        ),
      ];
    case 'perl':
      return args.some(({ text }) => /^-[0-9plnaw]*i/.test(text))
        ? as('write', operands(args, '-e -E -pe -ne'))
        : mentions(args);
    default:
      return [...mentions(args), ...as('write', hasFlag(args, '--write', '--fix', '--in-place') ? operands(args) : [])];
  }
}

export function gitFiles(git: GitCommand): NamedFile[] {
  const { subcommand, args } = git;
  if (namesOnlyGit.has(subcommand) || (subcommand === 'rm' && hasFlag(args, '--cached'))) return [];
  if (subcommand === 'grep') return mentions(searched('grep', args).map(({ word }) => word));
  if (subcommand === 'log') {
    const rest = args.filter(({ text }, at) => text !== '--grep' && args[at - 1]?.text !== '--grep');
    const showsText = args.some(({ text, dynamic }) => dynamic || (text.startsWith('-') && !namesOnlyLog.test(text)));
    return showsText ? mentions(rest) : [];
  }
  if (subcommand === 'mv') return copied('mv', args);
  if (subcommand === 'rm') return as('write', operands(args), true);
  if (subcommand === 'restore' && hasFlag(args, '-S', '--staged') && !hasFlag(args, '-W', '--worktree')) return [];
  if (subcommand === 'restore') return as('write', operands(args, '-s --source'));
  if (subcommand === 'checkout') return as('write', checkedOutFiles(git));
  const stored = /^(show|cat-file)$/.test(subcommand)
    ? args.flatMap(({ text }) => /^[^-:]*:(.+)/.exec(text)?.[1] ?? [])
    : [];
  const isMessage = (at: number) =>
    /^(stash|merge|notes)$/.test(subcommand) && /^(-m|--message)$/.test(args[at - 1]?.text ?? '');
  return [...mentions(args.filter((_, at) => !isMessage(at))), ...as('read', stored.map(plainWord))];
}
