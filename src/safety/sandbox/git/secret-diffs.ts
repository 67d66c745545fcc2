// Keeps the text of secret and denied files out of what git prints. They are named, as binary files are.
import fs from 'node:fs';
import path from 'node:path';
import { prompt } from '../../../platform/prompt-files.ts';
import { secretPatterns } from '../../secrets/secret-files.ts';
import { hasFlag, plainWord } from '../../shell/words.ts';
import { type Invocation, type Repository, within } from './invocation.ts';
import { pattern } from './masked-files.ts';

const examples = ['*example*', '*sample*', '*template*', '*dist', '*default*'].flatMap((one) => [
  `.env${one}`,
  `${one}.env`,
]);

/** Returns attribute lines that turn off diffs of secrets. A file found only in history is judged by its name. */
export function noDiffs(git: Invocation, { top }: Repository, masked: string[]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const named = secretPatterns.map((one) => `:(top,glob)**/${one}`);
  const isMasked = within(masked);
  const readable = git
    .list(['--no-literal-pathspecs', 'ls-files', '-z', '--full-name', '--', ...named])
    .filter((name) => !isMasked(name) && fs.existsSync(path.join(top, name)));
  return [
    ...secretPatterns.map((one) => `**/${one} -diff`),
    ...[...examples, ...readable.map((name) => quoted(pattern(name)))].map((one) => `${one} !diff`),
    ...masked.flatMap((name) => [pattern(name), `${pattern(name)}/**`]).map((one) => `${quoted(one)} -diff`),
  ].join('\n');
}

/** Drops the options that print binary files, and says so, if they would print one of the `tracked` secrets. */
export function keepSecretsOutOfDiffs(git: Invocation, tracked: string[]): void {
  const { subcommand, args } = git;
  const patches = subcommand === 'format-patch';
  const closed = args
    .filter(({ text }) => !/^(-a|--text)$/.test(text))
    .map((word) => (word.text === '--binary' ? plainWord('--patch') : word))
    .map((word) => (/^-[abilnprsuw]+$/.test(word.text) ? plainWord(word.text.replaceAll('a', '')) : word));
  if (patches) closed.unshift(plainWord('--no-binary'));
  if (
    subcommand === 'commit' ||
    (closed.length === args.length && closed.every((one, at) => one.text === args[at]?.text))
  )
    return;

  const trial = closed.map(({ text }) => text);
  // The trial run prints patches that would otherwise be written to files.
  const printing = trial.filter(
    (text, at) => !/^(-o|--output)/.test(text) && !/^(-o|--output(-directory)?)$/.test(trial[at - 1] ?? ''),
  );
  const asked = [subcommand, ...(patches && !hasFlag(args, '--stdout') ? ['--stdout'] : []), ...printing];
  const binaries = git.output(['-c', 'core.quotePath=false', ...asked]).match(/^Binary files? .*/gm) ?? [];
  if (!binaries.some((line) => tracked.some((name) => line.includes(path.basename(name))))) return;
  git.args = closed;
  fs.writeSync(2, `${prompt('git', 'no-binary')}\n`);
}
