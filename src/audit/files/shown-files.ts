// Finds the whole text of a file in what another agent's read, or its command, printed.
import path from 'node:path';
import { displayPath } from '../../platform/paths.ts';

/** Agents stop reading a file at this many lines. */
const longestRead = 2000;
const numberedLine = /^ *(\d+)(?:→|\t)(.*)$/gm;
const cutShort = /truncated|\[Showing lines|more lines in file|lines? omitted|Total output lines/;
/** Codex puts the time and the exit code ahead of a command's output. */
const heading = /^(?:(?:Chunk ID|Exit code|Wall time|Process exited|Original token count).*\n)+Output:\n/;
const showsFile = /^(?:cd (\S+) && )?(?:cat(?: -n)?|nl -ba|sed -n ['"]?1,(\d+)p['"]?) ['"]?([\w./@-]+)['"]?$/;

/** Returns undefined unless the output is a file from its first line to its last, with or without line numbers. */
export function wholeTextIn(output: string, mostLines = longestRead): string | undefined {
  const numbered = [...output.matchAll(numberedLine)];
  const lines = numbered.length > 0 ? numbered.map(([, , text]) => text) : output.replace(heading, '').split('\n');
  const isWhole = lines.length > 1 && lines.length < mostLines && numbered.every(([, n], at) => Number(n) === at + 1);
  return isWhole && !cutShort.test(output) ? lines.join('\n') : undefined;
}

/** The file that a command does nothing but print from its start, and the line at which it stops. */
export function fileShownBy(command: string, root: string, directory: unknown) {
  const [, entered = '.', last, file] = showsFile.exec(command.trim()) ?? [];
  if (!file) return undefined;
  const folder = path.resolve(root, typeof directory === 'string' ? directory : '.', entered);
  return { file: displayPath(root, path.resolve(folder, file)), mostLines: last ? Number(last) : undefined };
}
