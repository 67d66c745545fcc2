// Real language servers in the real sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { brief, openServers, placesOf } from '../support/language-servers.js';
import { writeFiles } from '../support/scratch.js';
import { cases, prepare } from './language-servers-cases.js';

const listing = (root) => fs.readdirSync(root, { recursive: true }).filter((name) => !name.startsWith('node_modules'));

describe.each(cases)('$title', (one) => {
  const { name, library, user, files, breaks, brokenLine, comment } = one;

  test('reports what an edit breaks in another file, and neither old errors nor those of others', async () => {
    const { root, env } = prepare(one);
    const { servers, edit, stateOf } = openServers({}, { [name]: true }, { root, env });
    const atFirst = listing(root);
    const broken = [`${user}:${brokenLine}`];
    expect(await stateOf(name)).toMatchObject({ state: 'idle' });

    // The server is not running yet, and both files have an old error.
    const first = await edit({ [library]: breaks });
    expect(brief(first)).toEqual({ added: broken, gone: [] });
    expect(first.checked).toContainEqual({ path: user, server: name });
    expect(await stateOf(name)).toMatchObject({ state: 'running' });

    expect(brief(await edit({ [user]: [/^/, `${comment} A line.\n`] }))).toEqual({ added: [], gone: [] });
    expect(placesOf(await servers.remaining(first.added, { deny: [] }))).toContain(`${user}:${brokenLine + 1}`);

    writeFiles(root, { [user]: files[user], [library]: files[library] });
    expect(await servers.remaining(first.added, { deny: [] })).toEqual([]);

    const line = files[user].split('\n')[brokenLine - 1];
    const at = { path: user, line: brokenLine, column: line.indexOf(one.symbol) + 1 };
    const [definition] = (await servers.find('definition', at, { deny: [] })).places;
    expect(definition).toMatchObject({ path: library, text: expect.stringContaining(one.symbol) });
    expect(placesOf((await servers.find('references', definition, { deny: [] })).places)).toContain(broken[0]);

    // The user breaks it in their editor, and the agent then edits something else.
    writeFiles(root, { [library]: files[library].replace(...breaks) });
    expect(brief(await edit({ [user]: [/$/, `${comment} The end.\n`] }))).toEqual({ added: [], gone: [] });
    expect(brief(await edit({ [library]: breaks.toReversed() }))).toEqual({ added: [], gone: broken });
    expect(listing(root)).toEqual(atFirst);
  });

  test.each(one.deletes ? ['cold', 'warm'] : [])('reports what deleting a file breaks, when %s', async (state) => {
    const { root, env } = prepare(one);
    const { servers, edit } = openServers({}, { [name]: true }, { root, env });
    if (state === 'warm') await edit({ [user]: [/$/, `${comment} The end.\n`] });
    const { added } = await edit({ [library]: null });
    expect(placesOf(added)).toContain(`${user}:${one.deletes}`);
    const again = await edit({ [library]: files[library].replace(...breaks) });
    expect(brief(again).added).toContain(`${user}:${brokenLine}`);
    expect(await servers.remaining(added, { deny: [] })).toEqual([]);
  });
});

const caseOf = (title) => cases.find((one) => one.title.includes(title));

function openWith(one, files) {
  const { root, env } = prepare({ ...one, files: { ...one.files, ...files } });
  return openServers({}, { [one.name]: true }, { root, env });
}

test('an error is found in a file that imports the change only through others', async () => {
  const { edit } = openWith(caseOf('TypeScript 7'), {
    'src/lib/rate.ts': 'export const rate = () => 1;\n',
    'src/lib/index.ts': "export * from './rate';\n",
    'src/near.ts': "import { rate } from './lib';\nexport const wrapped = () => rate();\n",
    'src/far.ts': "import { wrapped } from './near';\nexport const far: number = wrapped();\n",
  });
  const report = await edit({ 'src/lib/rate.ts': ['1', "'1'"] });
  expect([brief(report).added, report.partial]).toEqual([['src/far.ts:2'], undefined]);
});

test.each(['TypeScript 7', 'typescript-language-server'])('%s hears of a build that git ignores', async (title) => {
  const { root, edit } = openWith(caseOf(title), {
    '.gitignore': 'dist\n',
    'dist/built.d.ts': 'export declare const a: number;\n',
    'src/use.ts': "import { a } from '../dist/built';\nexport const n: number = a;\n",
  });
  await edit({ 'src/use.ts': [/$/, '// A line.\n'] });
  writeFiles(root, { 'dist/built.d.ts': 'export declare const a: string, b: number;\n' });
  const report = await edit({ 'src/use.ts': [/$/, "export { b } from '../dist/built';\n"] });
  expect([report.added, report.checked[0].path]).toEqual([[], 'src/use.ts']);
});

test('the old errors behind the twenty at which clang stops are not called new, nor their file clean', async () => {
  const broken = Array.from({ length: 30 }, (_, n) => `int f${n}(void) { return unknown${n}; }\n`).join('');
  const { added, checked } = await openWith(caseOf('clangd'), { 'many.c': broken }).edit({
    'many.c': ['unknown0', '0'],
  });
  expect([added, checked.filter(({ path }) => path === 'many.c')]).toEqual([[], []]);
});

const unloadable = { go: { 'go.mod': 'module shop\n\ngo 1.999\n' }, rust: { 'Cargo.toml': '[package\n' } };

test.each(cases.filter(({ name }) => unloadable[name]))('$title says that it cannot load a project', async (one) => {
  const report = await openWith(one, unloadable[one.name]).edit({ [one.library]: one.breaks });
  expect(report).toMatchObject({ checked: [], troubles: [{ kind: 'refused' }] });
});

test.each(cases.filter(({ name }) => name === 'rust'))(
  'a new Rust file is checked once a mod names it',
  async (one) => {
    const { edit } = openWith(one, {});
    const { checked } = await edit({ 'src/tax.rs': 'pub fn rate() -> u32 {\n    true\n}\n' });
    expect(checked.map(({ path }) => path)).not.toContain('src/tax.rs');
    expect(brief(await edit({ 'src/lib.rs': [/$/, 'pub mod tax;\n'] })).added).toEqual(['src/tax.rs:2']);
  },
);

test('a project with TypeScript 5 and no server is told what to install', async () => {
  const { root } = prepare(cases[0]);
  const { edit } = openServers({}, { typescript: true }, { root, env: { PATH: path.join(root, 'nowhere') } });
  const { troubles, checked } = await edit({ [cases[0].library]: cases[0].breaks });
  expect(checked).toEqual([]);
  expect(troubles).toMatchObject([{ kind: 'missing', text: expect.stringContaining('typescript-language-server') }]);
});
