// The scripts that a hook's command names, and how a session in a worktree gets the copies that the user trusted.

import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'shell-quote';
import { isInside } from '../../platform/paths.ts';
import { topOf } from '../../platform/repository.ts';
import { shellQuoted } from '../../platform/shell-programs.ts';
import { readSmallFile } from '../../safety/secrets/secret-files.ts';

/** With `args`, `command` is a program, started without a shell. */
interface HookCommand {
  command: string;
  args?: string[];
}

const scriptName = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|jq|awk)$/i;
const shellWord = /(?:\$\([^()]*\)|"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s;|&<>()"'\\])+/gs;
const launchers =
  'if|then|do|else|exec|env|source|test|run|(?:ba|z)?sh|python[\\d.]*|node|bun|deno|tsx|ruby|perl|php|pwsh';
/** The start of a command, or an interpreter or a test for a file, with any options and variables after it. */
const beforeProgram = new RegExp(
  `(?:^|[;|&({[!\\n]|(?:^|[\\s/;|&(])(?:${launchers}|\\.)["']?)(?:\\s*(?:-|\\w+=)\\S*(?=\\s|$))*\\s*$`,
);

/** Expands `$CLAUDE_PROJECT_DIR` in a word that no shell will expand. */
export const withProjectFolder = (word: string, folder: string): string =>
  word.replace(/\$\{CLAUDE_PROJECT_DIR\}|\$CLAUDE_PROJECT_DIR\b/g, () => folder);

function wordsOf({ command, args }: HookCommand, folder: string): string[] {
  if (args) return [command, ...args].map((word) => withProjectFolder(word, folder));
  try {
    const rooted = command
      .replaceAll('$(git rev-parse --show-toplevel)', '$TOP')
      .replace(/\$\{CLAUDE_PROJECT_DIR:?-[^}]*\}/g, () => `\${CLAUDE_PROJECT_DIR}`);
    return parse(rooted, { CLAUDE_PROJECT_DIR: folder, TOP: topOf(folder) }).filter((word) => typeof word === 'string');
  } catch {
    return command.split(/\s+/);
  }
}

const filesIn = (run: HookCommand, folder: string) =>
  wordsOf(run, folder)
    .map((word) => path.resolve(folder, word))
    .filter((file) => isInside(topOf(folder), file));

function fileAt(file: string): fs.Stats | undefined {
  try {
    const stats = fs.statSync(file);
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

const isScript = (file: string) => fileAt(file) && (scriptName.test(file) || readSmallFile(file).startsWith('#!'));

/** The project's scripts that a command names, each with the hash of its bytes. Logs and data are not among them. */
export const scriptsIn = (run: HookCommand, folder: string): string[][] =>
  filesIn(run, folder)
    .filter(isScript)
    .map((file) => [path.relative(folder, file), hash('sha256', fs.readFileSync(file))]);

/** Replaces the words that name a program or an interpreter's script, and leaves other arguments alone. */
function mapPrograms({ command, args }: HookCommand, change: (word: HookCommand) => string | undefined): HookCommand {
  if (args) {
    const [program = command, ...rest] = [command, ...args].map((word, position, words) => {
      const runs = beforeProgram.test(words.slice(0, position).join(' '));
      return (runs && change({ command: word, args: [] })) || word;
    });
    return { command: program, args: rest };
  }
  return {
    command: command.replace(shellWord, (word, offset: number) => {
      const file = beforeProgram.test(command.slice(0, offset)) && change({ command: word });
      return file ? shellQuoted(file) : word;
    }),
  };
}

/** Detects a missing project script, which an interpreter's exit code does not reliably show. */
export function lacksScript(run: HookCommand, folder: string): boolean {
  const missing = (word: HookCommand) =>
    filesIn(word, folder).find((file) => scriptName.test(file) && !fs.existsSync(file));
  const words = ({ command, args = [] }: HookCommand) => [command, ...args];
  return !isDeepStrictEqual(words(mapPrograms(run, (word) => missing(word) && 'missing')), words(run));
}

/**
 * The command for a hook that starts in `copy`, a worktree's counterpart of `original`, and what `CLAUDE_PROJECT_DIR`
 * is to be. A script that is missing or changed there is replaced by the original. Undefined when the command would
 * still name a script that the user has not trusted.
 */
export function withTrustedScripts(run: HookCommand, original: string, copy: string) {
  let projectFolder = copy;
  const replaced = mapPrograms(run, (word) => {
    const [[theirs], [ours]] = [filesIn(word, copy), filesIn(word, original)];
    if (!theirs || !ours) return undefined;
    if (fs.existsSync(theirs)) {
      return isScript(ours) && !isDeepStrictEqual(scriptsIn(word, copy), scriptsIn(word, original)) ? ours : undefined;
    }
    if (!fileAt(ours)) return undefined;
    // A script that finds its helpers through the variable would look for them in a folder that the worktree lacks.
    const [top] = path.relative(original, ours).split(path.sep);
    const reached = readSmallFile(ours).matchAll(/CLAUDE_PROJECT_DIR[^\s/]*\/([\w.-]+)/g);
    if ([...reached].some(([, name]) => name === top)) projectFolder = original;
    return ours;
  });
  const trusted = scriptsIn(run, original).map(String);
  const safe = scriptsIn(replaced, copy).every((script) => trusted.includes(String(script)));
  return safe ? { ...replaced, projectFolder } : undefined;
}
