// What one file defines and refers to. Parsing blocks, so this runs in the map's worker.
import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { z } from 'zod';
import type { Syntax } from './languages.ts';

const definitionSchema = z.object({
  name: z.string(),
  line: z.number(),
  /** How many lines it takes. */
  length: z.number(),
  signature: z.string(),
  hidden: z.boolean(),
  /** The index of the class or the like that holds it. */
  parent: z.number().optional(),
});
export const outlineSchema = z.object({
  definitions: z.array(definitionSchema),
  /** Each name that the file uses, and each word of its imports, parted by spaces. */
  references: z.string(),
  imports: z.string(),
});
export type Definition = z.infer<typeof definitionSchema>;
export type Outline = z.infer<typeof outlineSchema>;

const longestSignature = 140;
const longestParse = 3000;
const nameTypes = ['identifier', 'type_identifier', 'field_identifier', 'property_identifier', 'constant', 'name'];
const closures = ['arrow_function', 'function_expression', 'func_literal', 'lambda'];
const variables = ['variable_declarator', 'assignment', 'const_spec', 'var_spec'];

const parsers = new Map<string, Parser>();

async function parserFor(grammar: string): Promise<Parser> {
  if (parsers.size === 0) await Parser.init();
  const wasm = `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`;
  const parser =
    parsers.get(grammar) ?? new Parser().setLanguage(await Language.load(createRequire(import.meta.url).resolve(wasm)));
  parsers.set(grammar, parser);
  return parser;
}

/** Undefined when the text takes too long to parse. */
export async function outlineOf(text: string, syntax: Syntax): Promise<Outline | undefined> {
  const parser = await parserFor(syntax.grammar);
  const deadline = Date.now() + longestParse;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => Date.now() > deadline });
  if (!tree) return undefined;
  const root = tree.rootNode;
  const { definitions, nameOffsets } = definitionsIn(root, text, syntax);
  const used = root.descendantsOfType(nameTypes).filter((node) => !nameOffsets.has(node.startIndex));
  const references = new Set(used.map((node) => node.text));
  const imported = syntax.imports.length > 0 ? root.descendantsOfType(syntax.imports).map((node) => node.text) : [];
  const required = text.match(/\b(require\w*|import|from) ?\(? ?['"][^'"\n]+/g) ?? [];
  const imports = new Set([...imported, ...required].join(' ').match(/[\p{L}\d_-]+/gu));
  tree.delete();
  return { definitions, references: [...references].join(' '), imports: [...imports].join(' ') };
}

function definitionsIn(root: Node, text: string, syntax: Syntax) {
  const definitions: Definition[] = [];
  const nameOffsets = new Set<number>();
  const open: { index: number; end: number }[] = [];
  const exported = syntax.family === 'script' ? exportsOf(root) : undefined;
  let localUntil = 0;
  for (const node of root.descendantsOfType([...syntax.containers, ...syntax.leaves, ...closures])) {
    if (node.startIndex < localUntil) continue;
    const container = syntax.containers.includes(node.type);
    if (!container && !wrapsFile(node, root)) localUntil = node.endIndex;
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    const parent = open.at(-1)?.index;
    const name = nameOf(node);
    if (!name || !isDefinition(node, container, parent !== undefined)) continue;
    const line = name.startPosition.row + 1;
    if (line === definitions.at(-1)?.line) continue;
    const signature = signatureOf(node, name, text);
    const unexported = parent === undefined && exported && !signature.startsWith('export') && !exported.has(name.text);
    const inherited = parent !== undefined && definitions[parent]?.hidden;
    const hidden = Boolean(unexported || inherited) || syntax.hidden.test(signature);
    if (container) open.push({ index: definitions.length, end: node.endIndex });
    nameOffsets.add(name.startIndex);
    definitions.push({ name: name.text, line, length: node.endPosition.row + 2 - line, signature, hidden, parent });
  }
  return { definitions, nameOffsets };
}

/** Older scripts keep everything inside one function. */
const wrapsFile = (node: Node, root: Node) =>
  node.type === 'function_expression' && node.endIndex - node.startIndex > root.endIndex * 0.8;

/** The names in a module's `export { … }` and `export default …`. Undefined for a script, which hides nothing. */
function exportsOf(root: Node): Set<string> | undefined {
  const statements = root.children.filter((node) => node.type === 'export_statement');
  const lists = statements.filter((node) => !node.childForFieldName('declaration'));
  const names = lists.flatMap((node) => node.descendantsOfType('identifier').map((name) => name.text));
  return statements.length > 0 ? new Set(names) : undefined;
}

/** Follows C's declarators, `A::b` and `a.b = …` down to the plain name. */
function nameOf(node: Node): Node | undefined {
  if (nameTypes.includes(node.type)) return node;
  if (node.type === 'reference_declarator') return node.lastNamedChild ? nameOf(node.lastNamedChild) : undefined;
  for (const field of ['name', 'declarator', 'left', 'property', 'type']) {
    const inner = node.childForFieldName(field);
    if (inner) return nameOf(inner);
  }
  return undefined;
}

const assigned = (node: Node) => node.childForFieldName('value') ?? node.childForFieldName('right');

function isDefinition(node: Node, container: boolean, member: boolean): boolean {
  if (closures.includes(node.type)) return false;
  if (node.type === 'assignment_expression') return closures.includes(assigned(node)?.type ?? '');
  if (variables.includes(node.type)) return !member && !assigned(node)?.text.startsWith('require(');
  // `struct point p` and `mod shapes;` only mention something that is defined elsewhere.
  const needsBody = node.type.endsWith('_specifier') || (container && node.type === 'mod_item');
  return !needsBody || node.childForFieldName('body') !== null;
}

/** From the start of the name's line to the body or the value, on one line. */
function signatureOf(node: Node, name: Node, text: string): string {
  const start = text.lastIndexOf('\n', name.startIndex) + 1;
  const value = assigned(node);
  const body = (value ?? node).childForFieldName('body') ?? value;
  const lineEnd = text.indexOf('\n', name.endIndex);
  const parametersEnd = node.childForFieldName('parameters')?.endIndex ?? 0;
  const bodiless = Math.max(parametersEnd, lineEnd < 0 ? text.length : lineEnd);
  const signature = text
    .slice(start, body && body.startIndex >= name.endIndex ? body.startIndex : bodiless)
    .slice(0, 2000)
    .replace(/\s(\/\/|# ).*|\/\*[\s\S]*?(\*\/|$)/g, '')
    .replace(/\s+/g, ' ')
    .replace(/\( /g, '(')
    .replace(/,? \)/g, ')')
    .replace(/( ?(=>|[={:;\\]))* ?$/, '')
    .trim();
  return signature.length > longestSignature ? `${signature.slice(0, longestSignature).toWellFormed()}…` : signature;
}
