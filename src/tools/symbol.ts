// Definitions and references from a language server. A model names a symbol, since it cannot count columns.
import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { resolvePath } from '../platform/paths.ts';
import { prompt } from '../platform/prompt-files.ts';
import { orAbort } from '../platform/workers.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import type { CodePlace, ServerTrouble } from '../protocol/language-servers.ts';
import { counted } from '../protocol/text/figures.ts';
import { isSecretPath } from '../safety/secrets/secret-files.ts';
import { largestEditable, textOf } from './files/changes.ts';
import { checkUnmoved, fileError, inspect, locate, notFound, type Place, withFileErrors } from './files/locate.ts';
import { defineTool, firstRows, type ToolContext, ToolError } from './tool.ts';

type Found = { places?: (CodePlace & { text: string })[]; troubles: ServerTrouble[] };

export interface SymbolSource {
  find(what: 'definition' | 'references', at: CodePlace): Promise<Found>;
  redactor(): Promise<(text: string) => string>;
  worthOffering: boolean;
}

const schema = z.object({ path: z.string().min(1), name: z.string().trim().min(1), line: z.int().optional() });
type Args = z.infer<typeof schema>;

const most = { tries: 4, quickTries: 20, definitions: 10, references: 100, characters: 200 };
const words = /[\p{L}\p{N}_$]+/gu;
const comment = /^\s*(\/\/|\/?\*|#\s)/;

const refusal = (section: string, values: object) =>
  new ToolError(prompt('tools/symbol', section, { ...values }), section.replaceAll('-', ' '));

/**
 * Where the name stands, the likeliest first. Of `Queue.push()` it is `push`, and best where `Queue.` comes before it.
 * Next best is where `Queue` stands earlier in the line, or at the head of a block around it.
 */
function occurrences(text: string, { name, line: near }: Args) {
  const whole = name.replace(/<.*?>+/g, '').replace(/(?<=[\p{L}\p{N}_$])\(.*/su, '');
  const [word, owner = ''] = (whole.match(words) ?? []).toReversed();
  let heads: { depth: number; row: string }[] = [];
  const found = text.split('\n').flatMap((row, index) => {
    const depth = row.search(/\S/);
    // A lone brace, or a label such as `public:`, begins no block of its own.
    if (depth >= 0 && !/^\s*(\{|(public|private|protected):)\s*$/.test(row))
      heads = [...heads.filter((head) => head.depth < depth), { depth, row }];
    if (!word || !row.includes(word)) return [];
    const strayness = (at: number) => {
      if (row.slice(0, at + word.length).endsWith(whole)) return 0;
      const around = [...heads.slice(0, -1).map((head) => head.row), row.slice(0, at)];
      return around.some((code) => code.match(words)?.includes(owner)) ? 1 : 2;
    };
    return [...row.matchAll(words)]
      .filter(([other]) => other === word)
      .slice(0, most.quickTries)
      .map(({ index: at }) => ({
        line: index + 1,
        column: at + 1,
        distance: near ? Math.abs(index + 1 - near) : 0,
        doubt: 3 * Number(comment.test(row)) + strayness(at),
      }));
  });
  return found.sort((a, b) => a.distance - b.distance || a.doubt - b.doubt);
}

async function read(place: Place, context: ToolContext): Promise<string> {
  checkUnmoved(place, context);
  const stats = await inspect(place);
  if (!stats) throw await notFound(place, context);
  if (stats.isDirectory()) throw refusal('not-a-file', place);
  if (isSecretPath(place.real, context.home)) throw refusal('no-answer', place);
  if (stats.size > largestEditable) throw fileError('too-large', { ...place });
  return textOf(place, await withFileErrors(place, () => fs.readFile(place.real))).text;
}

async function lookUp(args: Args, place: Place, source: SymbolSource, context: ToolContext): Promise<ToolResult> {
  const { root, home, signal } = context;
  const content = await read(place, context);
  const candidates = occurrences(content, args).slice(0, most.quickTries);
  if (candidates.length === 0) throw refusal('name-not-found', { ...args, ...place });
  const readable = context.readable();
  const redact = await source.redactor();
  const ask = async (what: 'definition' | 'references', { line, column }: Omit<CodePlace, 'path'>, known = false) => {
    const { places, troubles } = await orAbort(source.find(what, { path: place.real, line, column }), signal);
    if (!places) throw refusal('no-answer', { ...place, why: troubles[0]?.kind });
    // Some servers leave the place that was asked about out of its own references.
    const here = { path: place.path, line, text: content.split('\n')[line - 1] ?? '' };
    const isLeftOut = what === 'references' && !places.some((one) => one.path === here.path && one.line === line);
    const rows = [...places, ...(isLeftOut && known ? [here] : [])].flatMap((found) => {
      const real = resolvePath(root, found.path);
      if (!readable(real) || isSecretPath(real, home)) return [];
      // The policy has judged a read in the project, so a file elsewhere is only named.
      const text = path.isAbsolute(found.path) ? '' : redact(found.text).trim().slice(0, most.characters);
      return { ...found, row: `${found.path}:${found.line}${text && `:${text.toWellFormed()}`}` };
    });
    rows.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    return [...new Set(rows.map(({ row }) => row))];
  };

  // The name may first stand in a string or a comment, of which a server knows nothing.
  for (const [tried, at] of candidates.entries()) {
    const definitions = await ask('definition', at);
    if (definitions.length === 0 && tried >= most.tries) continue;
    const all = (await ask('references', at, definitions.length > 0)).filter((row) => !definitions.includes(row));
    if (definitions.length + all.length === 0) continue;
    const references = firstRows(all, most.references, context);
    const output = prompt('tools/symbol', 'found', {
      ...{ name: args.name, path: place.path, line: at.line, references },
      definitions: definitions.slice(0, most.definitions),
      more: all.length - references.length,
    });
    return { status: 'ok', output, outcome: counted(all.length, 'reference') };
  }
  return { status: 'ok', output: prompt('tools/symbol', 'none', args), outcome: 'nothing found' };
}

export const symbolTool = (source: SymbolSource) =>
  defineTool({
    name: 'symbol',
    schema,
    // A server that is starting may take long, and no writer should wait for it.
    access: 'none',
    unasked: true,
    worksWith: () => source.worthOffering,
    subject: ({ name = '', path: file }) => (file ? `${name} in ${file}` : name),
    prepare(args, context) {
      const place = locate(args.path, context);
      return { action: { type: 'read', paths: [place.real] }, run: () => lookUp(args, place, source, context) };
    },
  });
