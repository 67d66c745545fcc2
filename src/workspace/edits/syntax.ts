// Finds the syntax errors that a change introduced. It blocks, so it runs in the analysis worker.
import { type ParseError, parse } from 'jsonc-parser';
import { type Language, type Node, Parser } from 'web-tree-sitter';
import { loadGrammar } from '../../platform/grammars.ts';

interface SyntaxFault {
  line: number;
  /** The line's text. */
  source: string;
  /** The token that the parser expected, where it knows. */
  missing?: string;
}

type Place = { offset: number; missing?: string };

const languages = new Map<string, Promise<Language>>();

/** The first few faults of `after` that `before` did not have. */
export async function introducedFaults(grammar: string, before: string, after: string): Promise<SyntaxFault[]> {
  const faults = await faultsOf(grammar, after);
  if (faults.length === 0) return [];
  const known = (await faultsOf(grammar, before)).map((fault) => fault.source);
  // An edit on or near an old fault changes how it is reported, so only a greater number proves a new one.
  return faults.length > known.length ? faults.filter((fault) => !known.includes(fault.source)).slice(0, 3) : [];
}

async function faultsOf(grammar: string, text: string): Promise<SyntaxFault[]> {
  const places = grammar === 'json' ? jsonPlaces(text) : await treePlaces(grammar, text);
  const faults = places.slice(0, 200).map(({ offset, missing }) => {
    const above = text.slice(0, offset).split('\n');
    const source = `${above.at(-1)}${text.slice(offset, offset + 200).split('\n')[0]}`;
    return { line: above.length, source: source.trim().slice(0, 200).toWellFormed(), missing };
  });
  return faults.filter((fault, i) => fault.line !== faults[i - 1]?.line);
}

function jsonPlaces(text: string): Place[] {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors;
}

async function treePlaces(grammar: string, text: string): Promise<Place[]> {
  const loading = languages.get(grammar) ?? loadGrammar(grammar);
  languages.set(grammar, loading);
  const language = await loading;
  const parser = new Parser().setLanguage(language);
  const tree = parser.parse(text);
  const places = tree
    ? [...errorPlaces(tree.rootNode), ...(grammar === 'python' ? layoutPlaces(tree.rootNode) : [])]
    : [];
  tree?.delete();
  parser.delete();
  return places.sort((a, b) => a.offset - b.offset);
}

function errorPlaces(node: Node): Place[] {
  if (node.isMissing) return [{ offset: node.startIndex, missing: node.type }];
  if (!node.hasError) return [];
  const inner = node.children.flatMap(errorPlaces);
  return inner.length > 0 ? inner : [{ offset: node.startIndex }];
}

/** The Python grammar accepts an empty block, and statements that do not line up. Python accepts neither. */
function layoutPlaces(root: Node): Place[] {
  return root.descendantsOfType(['module', 'block']).flatMap((block) => {
    const statements = block.namedChildren.filter((child) => !child.isExtra);
    const [first] = statements;
    if (!first) return block.type === 'block' ? [{ offset: block.startIndex }] : [];
    const column = block.type === 'module' ? 0 : first.startPosition.column;
    return statements
      .filter(({ startPosition }, i) => startPosition.row !== statements[i - 1]?.endPosition.row)
      .filter(({ startPosition }) => startPosition.column !== column)
      .map((statement) => ({ offset: statement.startIndex }));
  });
}
