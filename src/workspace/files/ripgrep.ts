// Lists and searches files. Hidden files count; ignored ones, .git and whatever lies behind a link do not.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { splitRecords } from '../../platform/records.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { Span } from '../../protocol/files.ts';
import { Problem } from '../../protocol/problem.ts';

export interface LineMatch {
  file: string;
  /** Absent, with the text, when the line is too long to take in. */
  line?: number;
  text?: string;
  /** Roughly where in the text the match starts. */
  column?: number;
  /** Where each match starts and ends in the text. Only a query with `mostSpans` gets them. */
  spans?: Span[];
  /** The line is near a match, and does not match itself. */
  isContext?: boolean;
}

interface Query {
  pattern: string;
  /** How many lines to give on each side of a match. */
  context?: number;
  ignoreCase?: boolean;
  /** The pattern is plain text. */
  literal?: boolean;
  wholeWord?: boolean;
  /** Files of more bytes than this are passed over. */
  largest?: number;
  /** How many of a line's matches to locate. */
  mostSpans?: number;
}

/** ripgrep's JSON gives base64 for what is not UTF-8. */
type Data = { text: string } | { bytes: string };
type Submatch = { start: number; end: number };
type Message =
  | { type: 'begin'; data: { path: Data } }
  | { type: 'match' | 'context'; data: { lines: Data; line_number: number; submatches: Submatch[] } }
  | { type: 'end' | 'summary' };

const longestRecord = 2_000_000;

const textOf = (data: Data) => ('text' in data ? data.text : Buffer.from(data.bytes, 'base64').toString());

/** ripgrep counts in bytes, and a span in characters. */
function spansOf(data: Data, submatches: Submatch[]): Span[] {
  const bytes = 'text' in data ? Buffer.from(data.text) : Buffer.from(data.bytes, 'base64');
  return submatches.map(({ start, end }) => [
    bytes.toString('utf8', 0, start).length,
    bytes.toString('utf8', 0, end).length,
  ]);
}

/** The absolute path of each file under a folder. With `allBut`, ignored files count, and only those names do not. */
export async function* listFiles(folder: string, signal: AbortSignal, allBut?: string[]): AsyncGenerator<string> {
  const args = ['--files', '--null', ...(allBut ? ['--no-ignore', ...allBut.map((name) => `--glob=!${name}`)] : [])];
  for await (const names of ripgrep(args, folder, '\0', signal)) yield* names.map(({ text }) => text);
}

/** The matching lines of those files at or under `target` that are `wanted`. A bad pattern is a Problem. */
export async function* searchFiles(
  { pattern, context = 0, ignoreCase, literal, wholeWord, largest, mostSpans }: Query,
  target: string,
  wanted: (file: string) => boolean,
  signal: AbortSignal,
): AsyncGenerator<LineMatch> {
  let file: string | undefined;
  const args = ['--json', '--crlf', '--engine=auto', `--context=${context}`, `--regexp=${pattern}`];
  if (ignoreCase) args.push('--ignore-case');
  if (literal) args.push('--fixed-strings');
  if (wholeWord) args.push('--word-regexp');
  if (largest) args.push(`--max-filesize=${largest}`);
  for await (const records of ripgrep(args, target, '\n', signal)) {
    for (const { text, length } of records) {
      if (!file && !text.startsWith('{"type":"begin"')) continue;
      const message: Message | undefined = length > text.length ? undefined : JSON.parse(text);
      if (message?.type === 'begin') {
        const name = textOf(message.data.path);
        file = wanted(name) ? name : undefined;
      } else if (file && (message?.type === 'match' || message?.type === 'context')) {
        const { lines, line_number: line, submatches } = message.data;
        const whole = textOf(lines).replace(/\r?\n$/, '');
        const column = Buffer.from(whole).toString('utf8', 0, submatches[0]?.start ?? 0).length;
        const located = mostSpans && { spans: spansOf(lines, submatches.slice(0, mostSpans)) };
        yield { file, line, text: whole, column, isContext: message.type === 'context', ...located };
      } else if (file && !message) yield { file, isContext: text.startsWith('{"type":"context"') };
    }
  }
}

async function* ripgrep(args: string[], target: string, separator: string, signal: AbortSignal) {
  const { rgPath } = await import('@vscode/ripgrep');
  // Inside a repository this flag would also apply the .gitignore files of the folders above it.
  const ignoring = repositoryRoot(target) ? [] : ['--no-require-git'];
  const common = ['--no-config', '--no-messages', '--hidden', '--glob=!.git', ...ignoring];
  const child = spawn(rgPath, [...common, ...args, '--', target], { stdio: ['ignore', 'pipe', 'pipe'], signal });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    complaint = (complaint + text).slice(0, 2000);
  });
  const ended = once(child, 'close').then(
    ([code]) => (code === 2 && complaint ? new Problem('search.failed', complaint.trim()) : undefined),
    (error: Error) => error,
  );
  try {
    yield* splitRecords(child.stdout.setEncoding('utf8'), separator, longestRecord);
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    child.kill();
  }
}
