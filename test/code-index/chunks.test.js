import { expect, test } from 'vitest';
import { chunksOf } from '../../src/code-index/chunks/chunks.ts';
import { searchWords } from '../../src/code-index/chunks/words.ts';

const steps = (count, indent = '') =>
  Array.from({ length: count }, (_, i) => `${indent}total = total + weigh(item, ${i})`).join('\n');

test('a definition starts a chunk together with its comment, under the name of its class', async () => {
  const method = (name) => `  /** Does ${name}. */\n  ${name}() {\n${steps(12, '    ')}\n  }\n`;
  const chunks = await chunksOf('src/key-store.ts', `class KeyStore {\n${method('open')}\n${method('rotateKeys')}}\n`);
  expect(chunks.map(({ name, line }) => [name, line])).toEqual([
    ['KeyStore, KeyStore.open', 1],
    ['KeyStore.rotateKeys', 18],
  ]);
  expect(chunks[1].passage).toMatch(/^src key store: Key Store rotate Keys: Does rotate Keys/);
});

test('a short function is a chunk of its own, apart from the imports and the next', async () => {
  const imports = 'from __future__ import annotations\n\nimport base64\nimport string\nimport struct\n';
  const define = (name) =>
    `\n\ndef ${name}(text: str, encoding: str = "utf-8", errors: str = "strict") -> bytes:\n    return text.encode(encoding, errors)\n`;
  const chunks = await chunksOf('encoding.py', imports + define('first') + define('second'));
  expect(chunks.map(({ line, name }) => `${line} ${name}`)).toEqual(['1 ', '8 first', '12 second']);
});

test('a method in Go is named with its receiver', async () => {
  const [chunk] = await chunksOf('server.go', 'package main\n\nfunc (s *Server) Stop() {}\n');
  expect(chunk.name).toBe('Server.Stop');
});

test.each([
  ['a long function', 'a.py', `import os\n\n@cached\ndef long():\n${steps(200, '    ')}\n\nprint(long())\n`],
  ['broken code', 'a.ts', `function ( {{{\n${steps(90)}\nclass`],
  ['text with Windows line ends', 'notes.txt', steps(150).replaceAll('\n', '\r\n')],
])('%s is cut into bounded chunks that hold each line once', async (_, file, text) => {
  const lines = text.split(/\r?\n/);
  const chunks = await chunksOf(file, text);
  expect(chunks.length).toBeGreaterThan(2);
  for (const chunk of chunks) {
    expect(chunk.text).toBe(lines.slice(chunk.line - 1, chunk.endLine).join('\n'));
    expect(chunk.text.length).toBeLessThan(1500);
  }
  expect(chunks.flatMap((chunk) => chunk.text.split('\n')).filter(Boolean)).toEqual(lines.filter(Boolean));
});

test('Markdown is cut at its headings, and not at a comment in a block of code', async () => {
  const text = `# Install\n\`\`\`\n${steps(12)}\n# not a heading\n\`\`\`\n\n## Deploy\n${steps(12)}\n`;
  expect((await chunksOf('README.md', text)).map(({ name }) => name)).toEqual(['Install', 'Deploy']);
});

test('a file without words has no chunks', async () => {
  expect(await chunksOf('a.js', '')).toEqual([]);
  expect(await chunksOf('a.json', '\n{}\n')).toEqual([]);
});

test('an identifier gives its parts and itself, in any casing', () => {
  expect(searchWords('parseHTTPHeaders')).toEqual(['pars', 'http', 'head', 'parsehttphead']);
  expect(searchWords('parse_http_headers')).toEqual(searchWords('parseHTTPHeaders'));
  expect(searchWords('sha256')).toContain('sha256');
  expect(searchWords('// 请求失败后重试')).toEqual(expect.arrayContaining(searchWords('重试')));
});
