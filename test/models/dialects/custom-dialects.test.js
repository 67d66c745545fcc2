import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadDialects, routeDialect } from '../../../src/models/dialects/dialects.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

function load(userFiles, projectFiles = {}, trusted = true) {
  const [home, root] = [scratchFolder(), scratchFolder()];
  writeFiles(path.join(home, 'dialects'), userFiles);
  writeFiles(path.join(root, '.sightline/dialects'), projectFiles);
  const { dialects, problems } = loadDialects({ home, root, trusted });
  return { problems, route: (model) => routeDialect(dialects, model).dialect };
}

const claude = 'anthropic/claude-sonnet-5';
const builtIn = load({}).route(claude).system();

test('a prompt alone replaces the prompt and keeps the manifest', () => {
  const { route, problems } = load({ 'GPT/prompt.md': '\uFEFFUse {{edit_tool}}.\r\n<Always>\r\n', '.DS_Store': '' });
  expect(problems).toEqual([]);
  expect(route('openai/gpt-5.5').system()).toBe('Use apply_patch.\n<Always>');
});

test('one field alone swaps the edit tool, in the prompt too', () => {
  const dialect = load({ 'claude/dialect.json': '{ "tools": "patch", /* trial */ }' }).route(claude);
  expect(dialect.offers('edit')).toBe(false);
  expect(dialect.system()).toMatch(/delete files with apply_patch.*smallest change/s);
});

test('a new dialect inherits all but the patterns, even from one that sorts after it', () => {
  const { route, problems } = load({
    'acme/dialect.json': '{ "extends": "house", "models": ["acme*"] }',
    'house/dialect.json': '{ "extends": "small", "encoding": "text" }',
    'house/coaching.md': '- Use tabs.',
  });
  expect(problems).toEqual([]);
  expect(route('compatible/ACME_2')).toMatchObject({ name: 'acme', tools: 'minimal', encoding: 'text' });
  expect(route('compatible/acme').system()).toContain('- Use tabs.\n- If the user rejects');
  expect(route('ollama/qwen3:4b').name).toBe('small');
});

test.each([
  ['qwen*', 'ollama/qwen3-coder:30b', 'mine'],
  ['qwen3*', 'ollama/qwen3:4b', 'small'],
  ['qwen3:4b', 'ollama/qwen3:4b', 'mine'],
  ['<=3b', 'ollama/qwen3:1.7b', 'mine'],
  ['ollama/*', 'ollama/deepseek-r1:8b', 'mine'],
  ['ollama/*', 'deepseek/deepseek-chat', 'deepseek'],
])("a user's pattern %s sends %s to %s", (pattern, model, name) => {
  expect(load({ 'mine/dialect.json': JSON.stringify({ models: [pattern] }) }).route(model).name).toBe(name);
});

test("a project's dialect wins over the user's, but only when the project is trusted", () => {
  const files = [{ 'claude/prompt.md': 'User' }, { 'claude/prompt.md': 'Project' }];
  expect(
    load(...files, true)
      .route(claude)
      .system(),
  ).toBe('Project');
  const untrusted = load(...files, false);
  expect(untrusted.route(claude).system()).toBe('User');
  expect(untrusted.problems).toEqual([expect.stringMatching(/\.sightline.dialects is not loaded.*Trust/)]);
});

test.each([
  ['dialect.json', '{ "tools": "all" }', '"tools"'],
  ['dialect.json', '{ "model": [] }', '"model"'],
  ['dialect.json', '{ "models": ["^claude$"] }', '"models.0"'],
  ['dialect.json', '{\n "tools" "edit" }', 'line 2'],
  ['dialect.json', '{ "extends": "nobody" }', '"extends": there is no dialect "nobody"'],
  ['dialect.json', '{ "extends": "claude" }', '"extends"'],
  ['prompt.md', '{{> missing}}', 'missing.md'],
  ['prompt.md', ' \n', 'is empty'],
  ['coaching.md', '{{> prompt}}', 'includes itself'],
  ['coaching.md', '{{#patch_tools}}{{editor}}{{/patch_tools}}', '{{editor}} is not one of'],
  ['coaching.md', 'Open {{', 'Unclosed tag'],
  ['coaching.md', Buffer.from('\uFEFFHello', 'utf16le'), 'not UTF-8'],
])('a broken %s is named and skipped: %s', (file, content, cause) => {
  const { route, problems } = load({ [`claude/${file}`]: content, 'qwen/prompt.md': 'Fine' });
  expect(problems).toEqual([expect.stringContaining(cause)]);
  expect(problems[0]).toContain(path.join('claude', file));
  expect(route(claude).system()).toBe(builtIn);
  expect(route('ollama/qwq').system()).toBe('Fine');
});

test('a part that links to another file is not read', () => {
  const root = scratchFolder({ '.env': 'TOKEN=dummy', '.sightline/dialects/claude/dialect.json': '{}' });
  fs.symlinkSync(path.join(root, '.env'), path.join(root, '.sightline/dialects/claude/coaching.md'));
  const { dialects, problems } = loadDialects({ home: scratchFolder(), root, trusted: true });
  expect(problems).toEqual([expect.stringContaining('coaching.md is not a plain file')]);
  expect(routeDialect(dialects, claude).dialect.system()).toBe(builtIn);
});
