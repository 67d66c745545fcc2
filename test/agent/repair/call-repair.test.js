import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { previewCall, readCall } from '../../../src/agent/repair/call-repair.ts';

const tool = (name, shape, extra) => ({
  name,
  schema: z.object(shape),
  subject: (args) => (args.path ?? args.command ?? '').trim(),
  ...extra,
});
const text = z.string();
const todos = z.array(z.object({ text, status: z.enum(['pending', 'active', 'done']) }));
const tools = [
  tool('read', { path: text, limit: z.int().min(1).optional() }),
  tool('edit', { path: text, old_string: text, new_string: text, replace_all: z.boolean().optional() }),
  tool('write', { path: text, content: text }),
  tool('grep', { pattern: text }),
  tool('shell', { command: text }),
  tool('todo', { todos }),
  tool('apply_patch', { patch: text }, { grammar: { argument: 'patch', lark: '' } }),
  tool('mcp__tracker__file', {}, { schema: z.looseObject({ title: text }), subject: ({ title = '' }) => title.trim() }),
];
const read = (name, input, extra) =>
  readCall(
    { type: 'call', callId: 'c', name, input: typeof input === 'string' ? input : JSON.stringify(input), ...extra },
    tools,
  );
const patch = '*** Begin Patch\n*** Delete File: a.txt\n*** End Patch';

test('a good call needs no repair', () => {
  const args = { path: 'a' };
  expect(read('read', { intent: ' Why ', ...args, limit: null })).toEqual({
    tool: tools[0],
    args,
    intent: 'Why',
    repairs: [],
  });
  expect(read('apply_patch', patch, { freeform: true })).toMatchObject({ args: { patch }, repairs: [] });
});

test.each([
  ['Read', { file_path: 'a', limit: '20' }, 'read', { path: 'a', limit: 20 }],
  ['functions.read_file:0', { Path: 'a' }, 'read', { path: 'a' }],
  ['read<|channel|>commentary', { path: 'a' }, 'read', { path: 'a' }],
  [
    'Edit',
    { filePath: 'a', oldString: '1', new_str: '2', replaceAll: 'False' },
    'edit',
    { path: 'a', old_string: '1', new_string: '2', replace_all: false },
  ],
  ['Bash', { cmd: 'ls', workdir: '.' }, 'shell', { command: 'ls' }],
  ['shell', { command: ['bash', '-lc', 'ls | wc'] }, 'shell', { command: 'ls | wc' }],
  ['shell', { command: ['echo', 'a; b'] }, 'shell', { command: "echo 'a; b'" }],
  [
    'TodoWrite',
    { todos: '[{"content":"a","activeForm":"b","status":"in_progress"}]' },
    'todo',
    { todos: [{ text: 'a', status: 'active' }] },
  ],
  ['apply_patch', { input: patch }, 'apply_patch', { patch }],
  ['apply_patch', patch, 'apply_patch', { patch }],
  ['read', JSON.stringify('{"path":"a"}'), 'read', { path: 'a' }],
  ['read', "{path: 'it\\'s', limit: None,}", 'read', { path: "it's" }],
  ['read', '```json\n{"path": "http://a" // here\n "limit": 2}\n```', 'read', { path: 'http://a', limit: 2 }],
  ['read', '{"path": "a"}}', 'read', { path: 'a' }],
  ['write', '{"path": "a", "content": "if (a) {\n\t[1,]\n}"}', 'write', { path: 'a', content: 'if (a) {\n\t[1,]\n}' }],
  ['grep', '{"pattern": "\\d+\\.ts"}', 'grep', { pattern: '\\d+\\.ts' }],
])('%s %j is repaired', (name, input, meant, args) => {
  const reading = read(name, input);
  expect(reading.error).toBeUndefined();
  expect([reading.tool.name, reading.args]).toEqual([meant, args]);
  expect(reading.repairs).not.toEqual([]);
});

const optional = z.number().optional();
const fuller = [
  tool('grep', { pattern: text, context: optional, ignore_case: z.boolean().optional() }),
  tool('shell', { command: text, directory: text.optional(), wait_seconds: optional }),
];

test.each([
  ['Grep', { '-C': 2, '-i': true, '-n': true, output_mode: 'content' }, { context: 2, ignore_case: true }],
  ['grep', { '-A': '5', '-B': 2, context: 3 }, { context: 5 }],
  ['grep', { case_sensitive: false, contextLines: 1 }, { ignore_case: true, context: 1 }],
  ['grep', { caseInsensitive: 'true' }, { ignore_case: true }],
  ['grep', { '-C': 'some' }, /"-C" is not an argument/],
  ['grep', { timeout: 5 }, /"timeout" is not an argument/],
  ['Bash', { timeout: 120_000 }, { wait_seconds: 120 }],
  ['Bash', { timeout: 2000 }, { wait_seconds: 2 }],
  ['Shell', { timeout: 60, run_in_background: false }, { wait_seconds: 60 }],
  ['shell', { timeout: 1800 }, { wait_seconds: 1800 }],
  ['shell', { timeout: '2m' }, { wait_seconds: 120 }],
  ['shell', { timeout_ms: 500, workdir: 'api' }, { wait_seconds: 0.5, directory: 'api' }],
  ['shell', { timeoutSeconds: 5000, cwd: '' }, { wait_seconds: 5000 }],
  ['shell', { timeout: 600_000, run_in_background: true }, { wait_seconds: 2 }],
  ['shell', { timeout: 9, wait_seconds: 3, dir_path: 'a' }, { wait_seconds: 3, directory: 'a' }],
  ['shell', { timeout: -1 }, /"timeout" is not an argument/],
  ['shell', { cwd: 'a', directory: 'b' }, /two names/],
])("%s with another agent's %j", (name, options, meant) => {
  const main = /grep/i.test(name) ? { pattern: 'x' } : { command: 'x' };
  const reading = readCall({ name, input: JSON.stringify({ ...main, ...options }) }, fuller);
  if (meant instanceof RegExp) expect(reading.error).toMatch(meant);
  else expect([reading.error, reading.args]).toEqual([undefined, { ...main, ...meant }]);
});

const searching = [
  tool('grep', { pattern: text, path: text.optional(), glob: text.optional(), ignore_case: z.boolean().optional() }),
  tool('search', { query: text, path: text.optional() }),
];

test.each([
  ['search', '{"query": "x"}', 'search', { query: 'x' }],
  ['search', '{"query": "x", "pattern": null}', 'search', { query: 'x' }],
  ['search', '{"pattern": "x", "path": "src"}', 'grep', { pattern: 'x', path: 'src' }],
  ['functions.Search:0', "{regex: 'x'}", 'grep', { pattern: 'x' }],
  ['search', '"{\\"pattern\\": \\"x\\"}"', 'grep', { pattern: 'x' }],
  ['search', '{"query": "x", "include_pattern": "*.ts"}', 'grep', { pattern: 'x', glob: '*.ts' }],
  ['search', '{"query": "x", "case_sensitive": false}', 'grep', { pattern: 'x', ignore_case: true }],
  ['grep_search', '{"query": "x"}', 'grep', { pattern: 'x' }],
  ['semantic_search', '{"query": "x"}', 'search', { query: 'x' }],
  ['codebase-retrieval', '{"information_request": "x"}', 'search', { query: 'x' }],
  ['codebase_search', '{"query": "x", "target_directories": []}', 'search', { query: 'x', path: '.' }],
  ['codebase_search', '{"Query": "x", "TargetDirectories": ["/a/b"]}', 'search', { query: 'x', path: '/a/b' }],
  ['SemanticSearch', '{"query": "x", "target_directories": ["a/b/**", "./a/c"]}', 'search', { query: 'x', path: 'a' }],
])('%s with %s goes to %s', (name, input, meant, args) => {
  const reading = readCall({ name, input }, searching);
  expect([reading.error, reading.tool.name, reading.args]).toEqual([undefined, meant, args]);
});

test('search is grep where there is no other, and while a pattern is still streaming', () => {
  expect(read('search', { query: 'x' })).toMatchObject({ tool: { name: 'grep' }, args: { pattern: 'x' } });
  expect(previewCall('search', '{"pattern": "ret', searching).tool).toBe('grep');
  expect(previewCall('search', '{"query": "ret', searching).tool).toBe('search');
});

test('a description is the intent, unless the tool may want it', () => {
  expect(read('shell', { command: 'ls', description: 'Listing' }).intent).toBe('Listing');
  const args = { title: 'Bug', description: 'It breaks' };
  expect(read('mcp__tracker__file', { intent: 'Filing', ...args })).toMatchObject({ intent: 'Filing', args });
});

test.each([
  ['teleport', {}, /no tool named "teleport".*read, edit, write/],
  ['read', '', /"path" is required.*read\(intent, path, limit\?\)/s],
  ['read', { path: 'a', limit: 'ten' }, /"limit": .*expected number/],
  ['read', { path: 'a', file_path: 'b' }, /"path" was given under two names/],
  ['read', '["a"]', /one JSON object/],
  ['read', '{"path":"a"}{"path":"b"}', /JSON/],
  ['read', '{"path": }', /not valid JSON/],
  ['read', '{"path": "C:\\new\\dir"}', /backslash/],
  ['shell', { command: 'rm -r *', workdir: 'build' }, /"workdir" is not an argument/],
  ['shell', { command: ['cd build', 'rm -r *'] }, /"command": .*expected string/],
  ['shell', '{"command": "echo "hi" there"}', /not valid JSON/],
  ['write', { path: 'a', content: { a: 1 } }, /"content": .*expected string/],
  ['write', '{"path": "a", "content": "f() {}', /JSON/],
  ['todo', { todos: [{ text: 'a', status: 'maybe' }] }, /"todos.0.status": .*"pending"/],
])('%s %j is explained', (name, input, error) => {
  expect(read(name, input).error).toMatch(error);
});

test('a truncated call never runs, but keeps what can be shown of it', () => {
  expect(read('read', { path: 'a' }, { truncated: true }).error).toMatch(/ended in the middle/);
  expect(read('write', '{"intent":"Saving","path":"a","content":"x', { truncated: true })).toMatchObject({
    intent: 'Saving',
    subject: 'a',
    args: { path: 'a' },
  });
});

const awkward = fc.string({ unit: fc.constantFrom(...'{}[]"\'\\/:,\n` a1“') });

test('cut-off arguments are never completed', () => {
  fc.assert(
    fc.property(awkward, (content) => {
      const whole = JSON.stringify({ path: 'a', content });
      for (let end = 0; end < whole.length; end++) expect(read('write', whole.slice(0, end)).error).toBeDefined();
    }),
  );
});

test('mending punctuation never changes a value', () => {
  fc.assert(
    fc.property(awkward, (content) => {
      expect(read('write', `{path: 'a', content: ${JSON.stringify(content)},}`).args).toEqual({ path: 'a', content });
    }),
    { numRuns: 500 },
  );
});

test('any input gets a reading and a preview', () => {
  const keys = fc.constantFrom('path', 'command', 'intent', 'todos', '__proto__', 'constructor');
  const input = fc.oneof(awkward, fc.json(), fc.dictionary(keys, fc.jsonValue()).map(JSON.stringify));
  fc.assert(
    fc.property(fc.constantFrom('', ...tools.map(({ name }) => name)), input, (name, written) => {
      const reading = read(name, written);
      expect(reading.error ?? reading.repairs).toBeDefined();
      expect(previewCall(name, written, tools).narration).not.toBe('');
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ['Write', '{"intent": "Adding the ret', { tool: 'write', narration: 'Adding the ret', subject: '' }],
  ['write', `{"file_path":"a.ts","content":"${'x'.repeat(9000)}`, { narration: 'Writing a.ts', subject: 'a.ts' }],
  ['apply_patch', '*** Begin Patch\n*** Update File: a.ts\n@@', { narration: 'Editing a.ts' }],
  ['read', '', { narration: 'Reading a file', subject: '' }],
])('a streaming %s call is previewed', (name, input, preview) => {
  expect(previewCall(name, input, tools)).toMatchObject(preview);
});
