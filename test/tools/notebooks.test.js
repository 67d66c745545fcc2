import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { longTest } from '../support/length.js';
import { fileSession, informedSession } from './file-session.js';

const sources = ['# Café "sales"', 'import os\nrate = 1\nprint(rate)', '', 'rate = 1\n'];
const outputs = [
  { output_type: 'stream', name: 'stdout', text: ['10%\r100%\n', 'only output\n', 'row\n'.repeat(1000), 'last\n'] },
  { output_type: 'display_data', data: { 'image/png': 'iVBOR'.repeat(999), 'text/plain': ['<Figure>'] } },
  { output_type: 'error', ename: 'KeyError', evalue: "'x'", traceback: ['\x1b[31mTraceback\x1b[0m'] },
];
const lines = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const notebook = (texts, form) => ({
  cells: texts.map((text, i) => ({
    cell_type: i === 0 ? 'markdown' : 'code',
    metadata: { source: 'rate = 1' },
    ...(i > 0 && { outputs: i === 1 ? outputs : [] }),
    source: form(text),
  })),
  metadata: { kernelspec: { name: 'python3' }, scale: 'ONE' },
  nbformat: 4,
});
/** With a number that would not survive being parsed and written again. */
const saved = (texts, form, indent) => JSON.stringify(notebook(texts, form), null, indent).replace('"ONE"', '1.0');
const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const savers = {
  Jupyter: (texts) => `${saved(texts, lines, 1)}\n`,
  Colab: (texts) => saved(texts, lines, 2),
  'VS Code, with its empty last line': (texts) =>
    saved(texts, (text) => (text ? text.split('\n').map(withNewline) : []), 4),
  'Windows, with a byte-order mark': (texts) => `\ufeff${saved(texts, lines, 1)}\n`.replaceAll('\n', '\r\n'),
  'a script, as strings': (texts) => saved(texts, String, '\t'),
  'a script, on one line in ASCII': (texts) => saved(texts, lines).replace(/[^ -~]/g, escapeUnit),
};
const withNewline = (line, i, all) => (i < all.length - 1 ? `${line}\n` : line);

const path = 'a.ipynb';
const edit = (old_string, new_string, more) => ['edit', { path, old_string, new_string, ...more }];
const patch = (rows) => ['apply_patch', { patch: `*** Begin Patch\n*** Update File: ${path}\n${rows}\n*** End Patch` }];

describe.each(Object.entries(savers))('as saved by %s', (_, save) => {
  test('read shows cells, and short outputs', async () => {
    const { output, outcome } = await fileSession({ [path]: save(sources) }).call('read', { path });
    expect(outcome).toBe('4 cells');
    expect(output).toContain('1\t[cell 1: markdown]\n2\t# Café "sales"\n3\t[cell 2: code]\n4\timport os\n');
    expect(output).toContain('6\tprint(rate)\n\t> 100%\n\t> only output\n');
    expect(output).toContain("> last\n\t> <Figure>\n\t> [image/png]\n\t> Traceback\n\t> KeyError: 'x'\n7\t[cell 3");
    expect(output.length).toBeLessThan(2000);
  });

  test.each([
    [edit('"sales"', '"sales" \\ é\nMore'), { 0: '# Café "sales" \\ é\nMore' }],
    [edit('os\nrate = 1\nprint(rate)', 'os'), { 1: 'import os' }],
    [edit('import os\nrate = 1\nprint(rate)', ''), { 1: '' }],
    [edit('[cell 3: code]', '[cell 3: code]\na\nb'), { 2: 'a\nb' }],
    [edit('[cell 4: code]\nrate = 1', '[cell 4: code]\nrate = 2'), { 3: 'rate = 2\n' }],
    [patch('@@ [cell 2: code]\n import os\n-rate = 1\n+rate = 2'), { 1: 'import os\nrate = 2\nprint(rate)' }],
  ])('%j changes only that source, read or not', async (request, changed) => {
    const { call, bytes } = fileSession({ [path]: save(sources) });
    expect((await call(...request)).status).toBe('ok');
    expect(String(bytes(path))).toBe(save(Object.assign([...sources], changed)));
  });
});

const before = savers.Jupyter(sources);

test.each([
  [edit('1', '2', { replace_all: true }), savers.Jupyter(sources.map((text) => text.replace('1', '2')))],
  [edit('6\tprint(rate) ', '6\tprint(2) '), before.replace('print(rate)', 'print(2)')],
  [edit('"name": "python3"', '"name": "julia"'), before.replace('python3', 'julia')],
  [patch('-    "import os\\n",\n+    "import re\\n",'), before.replace('import os', 'import re')],
])('%j works once the notebook is read', async (request, after) => {
  const { call, bytes } = await informedSession({ [path]: before });
  expect((await call(...request)).status).toBe('ok');
  expect(String(bytes(path))).toBe(after);
});

test.each([
  [edit('rate = 1', 'rate = 2'), /2 places in a.ipynb, starting at lines 5, 9.*\[cell 4: code\]/s],
  [edit('only output', 'x'), /not found/],
  [edit('markdown', 'code'), /not found/],
  [edit('print(rate)\n[cell 3: code]', 'print(rate)'), /must keep every \[cell/],
  [edit('print(rate)', 'print(rate)\n[cell 5: code]\nx'), /must keep every \[cell/],
  [edit('"name": "python3"', '"name": python3'), /no longer be a valid notebook/],
])('%j is refused', async (request, message) => {
  const { call, bytes } = await informedSession({ [path]: before });
  expect((await call(...request)).output).toMatch(message);
  expect(String(bytes(path))).toBe(before);
});

longTest('any text arrives in the cell as it was sent', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\\n\té😀/\u2028') });
  const property = fc.asyncProperty(fc.constantFrom(...Object.values(savers)), text, async (save, added) => {
    const { call, bytes } = fileSession({ [path]: save(sources) });
    await call(...edit('sales', `<${added}>`));
    expect(String(bytes(path))).toBe(save(sources.with(0, `# Café "<${added}>"`)));
  });
  await fc.assert(property, { numRuns: 40 });
});

test('lines that stay keep their spelling and their grouping', async () => {
  const json =
    '{"cells":[{"cell_type":"code","source":["a \\u003c b\\nc\\n", "d"]},{"cell_type":"raw","source":"\\/\\nd"}]}';
  const { call, bytes } = await informedSession({ [path]: json });
  await call(...edit('d', 'e', { replace_all: true }));
  expect(String(bytes(path))).toBe(json.replaceAll('d"', 'e"'));
});

test('a range counts the lines shown, and a large notebook goes through the worker', async () => {
  const large = sources.with(3, 'x = 0\n'.repeat(30_000));
  const { call, bytes } = fileSession({ [path]: savers.Jupyter(large) });
  expect((await call('read', { path, offset: 8, limit: 2 })).output).toMatch(
    /\n8\t\[cell 4: code\]\n9\tx = 0\n.*offset 10/,
  );
  await call(...edit('import os', 'import re'));
  expect(String(bytes(path))).toBe(savers.Jupyter(large).replace('import os', 'import re'));
});

test('one with a merge conflict is plain text, and can be mended', async () => {
  const { call, bytes } = fileSession({ [path]: `<<<<<<< HEAD\n${before}` });
  expect((await call('read', { path })).output).toMatch(/^1\t<<<<<<< HEAD.*not a valid notebook/s);
  await call(...edit('<<<<<<< HEAD\n', ''));
  expect(String(bytes(path))).toBe(before);
});
