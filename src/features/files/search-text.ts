// Search in files, for the user. Like the viewer, it shows no secret file and no secret value.
import type { Workdir } from '../../agent/session/workdir.ts';
import { displayPath, expectFolder } from '../../platform/paths.ts';
import type { fileCommands } from '../../protocol/commands/files.ts';
import type { InputOf, ResultOf } from '../../protocol/commands/index.ts';
import { byName, type FoundLine, longestSearchSeconds, mostFoundLines, type Span } from '../../protocol/files.ts';
import { Problem } from '../../protocol/problem.ts';
import { redactionMarker } from '../../safety/secrets/redact.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import { globFilter } from '../../tools/files/globs.ts';
import { largestFile } from '../../workspace/checkpoints/files.ts';
import { searchFiles } from '../../workspace/files/ripgrep.ts';

type Grep = (typeof fileCommands)['files.grep'];
type Search = Omit<InputOf<Grep>, 'sessionId'>;

const mostSpans = 20;
/** A result's row is narrow, so little may stand before the match. */
const lead = 16;
const longestExcerpt = 200;

/** A glob also takes in a folder of its name. A comma between braces belongs to its glob. */
function filterOf(globs: string, root: string): (file: string) => boolean {
  const given = (globs.match(/(?:\{[^}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
  const testsOf = (excluding: boolean) =>
    given
      .filter((glob) => glob.startsWith('!') === excluding)
      .map((glob) => glob.replace(/^!?(\.?\/)?|\/$/g, ''))
      .flatMap((glob) => [glob, glob.includes('/') ? `${glob}/**` : `**/${glob}/**`])
      .map((glob) => globFilter(glob, [root]));
  const [included, excluded] = [testsOf(false), testsOf(true)];
  return (file) =>
    (included.length === 0 || included.some((test) => test(file))) && !excluded.some((test) => test(file));
}

/**
 * Finds the query again in a line from which a secret has been taken. Whether the line is listed must not depend on the
 * secret, or it could be guessed a letter at a time. An expression can look at any part of a line, so it finds none.
 */
function spansBesideSecrets(redacted: string, { query, matchCase, wholeWord, regex }: Search): Span[] {
  if (regex) return [];
  const plain = query.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const source = wholeWord ? String.raw`(?<![\p{L}\p{N}_\n])${plain}(?![\p{L}\p{N}_\n])` : plain;
  const visible = redacted.replaceAll(redactionMarker, '\n'.repeat(redactionMarker.length));
  const matches = [...visible.matchAll(new RegExp(source, matchCase ? 'gu' : 'giu'))].slice(0, mostSpans);
  return matches.map(({ index, 0: found }) => [index, index + found.length]);
}

function excerpt(line: number, whole: string, spans: Span[]): FoundLine {
  const first = spans[0]?.[0] ?? 0;
  const indent = Math.min(first, whole.length - whole.trimStart().length);
  const from = Math.max(indent, first - lead);
  const dots = from > indent ? '…' : '';
  const text = dots + whole.slice(from, from + longestExcerpt).toWellFormed();
  const moved = spans.map((span) => span.map((at) => Math.min(at - from + dots.length, text.length)) as Span);
  return { line, text, spans: moved.filter(([start, end]) => end > start) };
}

/** ripgrep draws the expression with a pointer under it, and gives the cause in a line of its own. */
function badExpression({ message }: Problem): Problem {
  const cause = /^error: (.+)/m.exec(message)?.[1] ?? message.replace(/^rg: /, '').split('\n')[0];
  return new Problem('search.invalid', `The expression cannot be used: ${cause}. Mend it, or search for plain text.`);
}

export async function searchText(
  { root, home, secrets }: Workdir,
  search: Search,
  replaced: AbortSignal,
): Promise<ResultOf<Grep>> {
  const { query, matchCase, wholeWord, regex, glob = '' } = search;
  if (!query) return { files: [] };
  if (/[\0\r\n]/.test(query)) throw new Problem('search.invalid', 'A search stays within one line of text.');
  expectFolder(root);
  // This must precede `isSecretPath`, since it finds the links that make their targets secret.
  const redact = await secrets.redactor();
  const named = filterOf(glob, root);
  const wanted = (file: string) => named(file) && !isSecretPath(file, home);
  const signal = AbortSignal.any([replaced, AbortSignal.timeout(longestSearchSeconds * 1000)]);
  const asked = { pattern: query, ignoreCase: !matchCase, literal: !regex, wholeWord, largest: largestFile, mostSpans };
  const found = new Map<string, FoundLine[]>();
  let count = 0;
  try {
    for await (const { file, line, text, spans = [] } of searchFiles(asked, root, wanted, signal)) {
      if (line === undefined || text === undefined) continue;
      const shown = redact(text);
      const visible = shown === text ? spans : spansBesideSecrets(shown, search);
      if (shown !== text && visible.length === 0) continue;
      if (++count > mostFoundLines) break;
      const lines = found.get(file) ?? [];
      lines.push(excerpt(line, shown, visible));
      found.set(file, lines);
    }
  } catch (error) {
    if (!signal.aborted) throw regex && error instanceof Problem ? badExpression(error) : error;
  }
  if (replaced.aborted) return { files: [], stopped: 'replaced' };
  const files = [...found].map(([file, lines]) => ({ path: displayPath(root, file), lines }));
  const stopped = count > mostFoundLines ? 'many' : signal.aborted ? 'slow' : undefined;
  return { files: files.sort((a, b) => byName(a.path, b.path)), stopped };
}
