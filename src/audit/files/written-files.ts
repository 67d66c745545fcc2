// The files that a command writes, and what it writes there, as far as its text tells.
import path from 'node:path';
import { displayPath, isInside } from '../../platform/paths.ts';
import { gitFiles, namedFiles } from '../../safety/shell/files.ts';
import { operands, type Part, texts, type Word } from '../../safety/shell/words.ts';
import { gitOf, isWrite, partsOf, programOf } from '../commands.ts';

export interface Written {
  file: string;
  /** With `restore`, git puts the file back as it was. */
  effect: 'create' | 'append' | 'change' | 'delete' | 'restore';
  /** The place in the command at which it is written. */
  at: number;
  /** What is written: a text, the content of another file, or what `sed` makes of it with these arguments. */
  text?: string;
  copyOf?: string;
  sed?: Word[];
}

/** What `cat`, `tee` or `echo` writes, if the command spells it out. */
function spelledOut(writer: Part | undefined, command: string): string | undefined {
  if (!writer || writer.words.some(({ dynamic }) => dynamic)) return undefined;
  const [program, args] = [programOf(writer), texts(writer.words.slice(1))];
  if (program === 'echo') return args[0]?.startsWith('-') ? undefined : `${args.join(' ')}\n`;
  if (program !== 'tee' && (program !== 'cat' || args.length > 0)) return undefined;
  const heredoc = /^[^\n;&|]*?<< ?(['"]?)(\w+)\1[^\n]*\n(.*?\n)\2(?:\n|$)/s;
  const [, quoted, , body] = heredoc.exec(command.slice(writer.span.start)) ?? [];
  return quoted || !/[$`\\]/.test(body ?? '') ? body : undefined;
}

function writtenBy(part: Part, command: string, root: string): Written[] {
  const { redirect, span, folder } = part;
  const git = gitOf(part);
  const [program, args] = git ? [git.subcommand, git.args] : [programOf(part), part.words.slice(1)];
  const fileOf = (word?: Word) => {
    const file = word && folder && !word.dynamic && !word.glob && path.resolve(folder, word.text);
    // A name with no extension may be a folder or a branch.
    return file && isInside(root, file) && path.extname(file) ? displayPath(root, file) : undefined;
  };
  const named = git ? gitFiles(git) : /^(mkdir|rmdir|chmod|find)$/.test(program) ? [] : namedFiles(program, args);
  // The file of a log may not be on this disk, where git's own rule would look for it.
  const [only, ...more] = git && program === 'checkout' && named.length === 0 ? args : [];
  if (only && more.length === 0 && /\.[a-z]+$/.test(only.text)) named.push({ word: only, access: 'write' });
  const uses = [...named, ...(redirect ? [{ word: redirect.file, access: redirect.access }] : [])];

  const written = uses.flatMap((use): Written[] => {
    // A derived name is that of a copy inside the target, if the target is a folder.
    const isMeant = !('derived' in use) || !path.extname(args.at(-1)?.text ?? '');
    const file = isWrite(use) && isMeant ? fileOf(use.word) : undefined;
    if (!file) return [];
    const place = { file, at: span.start };
    if (redirect || program === 'tee') {
      const appends = redirect ? command.slice(span.start, span.end).includes('>>') : texts(args).includes('-a');
      const writer = redirect ? part.fedBy?.findLast(({ words }) => words.length > 0) : part;
      const isOutput = !redirect || command[span.start] === '>';
      const text =
        isOutput && (!redirect || programOf(writer ?? part) !== 'tee') ? spelledOut(writer, command) : undefined;
      return [{ ...place, effect: appends ? 'append' : 'create', text }];
    }
    if (git && /^(checkout|restore)$/.test(program)) return [{ ...place, effect: 'restore' }];
    const isMovedAway = program === 'mv' && operands(args).slice(0, -1).includes(use.word);
    if (program === 'rm' || isMovedAway || (program !== 'mv' && 'deep' in use && use.deep))
      return [{ ...place, effect: 'delete' }];
    const source = operands(args).find(
      ({ text }) => !('derived' in use) || path.basename(text) === path.basename(file),
    );
    if (program === 'cp' || program === 'mv') return [{ ...place, effect: 'create', copyOf: fileOf(source) }];
    return [{ ...place, effect: program === 'touch' ? 'create' : 'change', sed: program === 'sed' ? args : undefined }];
  });
  // A file that is moved is copied before it goes.
  return written.toSorted((a, b) => Number(a.effect === 'delete') - Number(b.effect === 'delete'));
}

/** The project's files that a command plainly names as ones that it writes, in order. */
export async function filesWrittenBy(command: string, root: string, directory: unknown): Promise<Written[]> {
  const folder = path.resolve(root, typeof directory === 'string' ? directory : '.');
  return (await partsOf(command, folder)).flatMap((part) => writtenBy(part, command, root));
}
