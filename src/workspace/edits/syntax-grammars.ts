import path from 'node:path';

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
