import { createRequire } from 'node:module';
import path from 'node:path';
import type { Language } from 'web-tree-sitter';

let started: Promise<void> | undefined;

/**
 * A tree-sitter grammar for parsing now and then. Its lexer is one huge function, which V8 would soon optimise:
 * for Bash on Node 24 that takes 500 MB and most of a second. So it is compiled here, once, with optimising off.
 */
export async function loadGrammar(name: string): Promise<Language> {
  const [{ Language, Parser }, v8] = await Promise.all([import('web-tree-sitter'), import('node:v8')]);
  started ??= Parser.init();
  await started;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
  const language = await Language.load(file);
  const parser = new Parser().setLanguage(language);
  v8.setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  parser.parse('a')?.delete();
  v8.setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up');
  parser.delete();
  return language;
}

/** C and C++ are left out: their macros make valid code look broken. */
const extensions = {
  bash: 'sh bash',
  'c-sharp': 'cs',
  css: 'css',
  go: 'go',
  java: 'java',
  javascript: 'js mjs cjs jsx',
  php: 'php',
  python: 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  tsx: 'tsx',
  typescript: 'ts mts cts',
  json: 'json jsonc',
};

/** The grammar with which a file can be checked, if there is one. */
export function grammarFor(file: string): string | undefined {
  const extension = path.extname(file).slice(1).toLowerCase();
  return Object.entries(extensions).find(([, list]) => list.split(' ').includes(extension))?.[0];
}
