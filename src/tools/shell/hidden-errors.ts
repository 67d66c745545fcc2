// A command can hide the error by which a block would be recognised, behind `2>&1 | tail` or `2>/dev/null`.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../platform/shell-programs.ts';
import { analyseCommand, type FileUse } from '../../safety/shell/analyse.ts';
import { parseCommand } from '../../safety/shell/parse.ts';
import { names } from '../../safety/shell/words.ts';
import { signs } from './blocks.ts';
import type { Insertion } from './pipeline-codes.ts';

const filters = names('tail head grep egrep rg wc sed awk cut');
const errorsPiped = /(2>&1\s*\||\|&)\s*/;
const justAfterPipe = new RegExp(`${errorsPiped.source}$`);
const errorsDropped = /2>>?\s*[^&\s]|&>|>.*2>&1/;
/** These marks surround a line that a tap has shown. The input's last line may have no line break of its own. */
const [opening, closing] = ['<<seen in a pipe: ', '>>>'];
const markedLine = new RegExp(`${opening}(.*?)${closing}(?!>)\\n?`, 'g');

/** A tap is a script that feeds a filter, and copies to the terminal the first few lines that look like a block. */
function tapScript(): string {
  const pattern = Object.values(signs)
    .map(({ source }) => source)
    .join('|');
  const show = [`s/^/${opening}/;s/$/${closing}/`, 'w /dev/tty', `s/^${opening}//;s/${closing}$//`];
  const program = [`/${pattern}/I{`, 'x;s/^/./;/.{6}/{s/.//;x;b};x', ...show, '}'].join('\n');
  return `#!/bin/sh
sed --version 2>/dev/null | grep -q 'GNU sed)' && command -v stdbuf >/dev/null || exec "$@"
LC_ALL=C stdbuf -oL sed -E ${shellQuoted(program)} 2>/dev/null | "$@"
`;
}

/** A tap for each filter that is piped another program's errors. */
export async function taps(command: string, directory: string, controlFolder: string): Promise<Insertion[]> {
  if (process.platform !== 'linux' || !errorsPiped.test(command)) return [];
  const parts = await parseCommand(command, { folder: directory });
  if (parts.some(({ unparsed }) => unparsed)) return [];
  const starts = parts.flatMap(({ words: [name], span: { start }, wrappers, fedBy }) => {
    const plain = name && filters.has(name.text) && wrappers.length === 0 && command.startsWith(name.text, start);
    return plain && fedBy?.length && justAfterPipe.test(command.slice(Math.max(start - 40, 0), start)) ? start : [];
  });
  const tap = path.join(controlFolder, 'tap');
  if (starts.length > 0 && !fs.existsSync(tap)) fs.writeFileSync(tap, tapScript(), { mode: 0o755 });
  return [...new Set(starts)].map((at) => ({ at, text: `${shellQuoted(tap)} ` }));
}

export function withoutTapped(output: string): { printed: string; tapped: string[] } {
  const tapped = [...output.matchAll(markedLine)].map(([, line = '']) => line);
  return { printed: tapped.length > 0 ? output.replace(markedLine, '').trimEnd() : output, tapped };
}

export async function silentFileUses(command: string, root: string, folder: string): Promise<FileUse[]> {
  if (!errorsDropped.test(command)) return [];
  const parts = await analyseCommand(command, { root }, { folder, tmpdir: '/tmp' });
  return parts.flatMap(({ fileUses }) => fileUses);
}
