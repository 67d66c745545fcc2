import path from 'node:path';
import { expect, test } from 'vitest';
import { suggestRules } from '../../../src/audit/pins/pin-rules.ts';
import { commandRule, pathRule } from '../../../src/safety/policy/rules.ts';
import { scratchFolder } from '../../support/scratch.js';

const root = scratchFolder({
  'migrations/1.sql': '',
  'package.json': '',
  'src/a.ts': '',
  'test/a.js': '',
  Makefile: '',
});

test.each([
  ["Don't touch anything in migrations/.", ['edit(migrations/**)']],
  ['Stay out of the migrations folder.', ['edit(migrations/**)']],
  ['Never edit `package.json` or the Makefile.', ['edit(package.json)', 'edit(Makefile)']],
  ['Leave src/a.ts alone.', ['edit(src/a.ts)']],
  ["Don't change *.snap files", ['edit(*.snap)']],
  ['Do not read data/', ['read(data/**)']],
  ['Never run `terraform apply`.', ['shell(terraform apply *)']],
  ["Don't commit or push.", ['shell(git commit *)', 'shell(git push *)']],
  ["Don't run npm install; use `pnpm add` instead.", ['shell(npm install *)']],
  ["Don't change the API of src/a.ts.", []],
  ["src/a.ts:12\n> lock(`a b`);\nDon't remove this line", []],
  ['Never run `git reset --hard`.', ['shell(git reset *--hard*)']],
  ['No new files.', []],
  ["Don't test by hand.", []],
  ["Don't touch ../other/", []],
])('rules for %j', (text, expected) => {
  expect(suggestRules(text, root)).toEqual(expected);
});

test.each([
  ["Don't touch seeds/", ['edit(api/seeds/**)', 'edit(app/db/seeds/**)']],
  ['Stay out of the seeds folder.', ['edit(api/seeds/**)', 'edit(app/db/seeds/**)']],
  ['Never edit schema.sql', ['edit(app/db/schema.sql)']],
  ["Don't touch migrations/", ['edit(migrations/**)']],
  ["Don't plant seeds", []],
])('rules for %j name the place where it really is', (text, expected) => {
  const files = ['app/db/seeds/1.sql', 'api/seeds/1.sql', 'app/db/schema.sql', 'app/migrations/1.sql'];
  expect(suggestRules(text, root, files)).toEqual(expected);
});

const listing = ['README.md', 'package.json', 'docs/a.md', 'src/a.ts', 'src/b.ts', 'src/a.test.ts', 'test/a.js'];
const many = Array.from({ length: 8 }, (_, at) => [`src/m${at}.ts`, `src/m${at}.test.ts`, `top${at}.md`]).flat();

test.each([
  ['Only edit files under src/.', listing, ['src/a.ts', 'src/new.ts'], ['README.md', 'docs/new.md', 'test/a.js']],
  ['Only touch src/a.ts and its test.', listing, ['src/a.ts', 'src/a.test.ts'], ['src/b.ts', 'package.json']],
  ['Only touch src/a.ts.', [...listing, ...many], ['src/a.ts', 'src/top1.md'], ['src/m7.ts', 'top1.md', 'docs/a.md']],
  ["Don't change the tests.", listing, ['src/a.ts', 'test/new.js'], ['src/a.test.ts', 'test/a.js']],
  ["Don't change the tests.", [...listing, ...many], ['src/a.ts'], ['src/m3.test.ts', 'test/a.js']],
])('the rules for %j refuse the files that it was understood to forbid', (text, files, free, refused) => {
  const rules = suggestRules(text, root, files);
  const isRefused = (file) => pathRule(rules, ['edit'], root, path.join(root, file));
  expect([...free, ...refused].filter(isRefused)).toEqual(refused);
  expect(rules.length).toBeLessThan(7);
});

test.each([
  ['Never push to main.', ['git push origin fix'], ['git push -u origin main', 'git push origin HEAD:main']],
  ['Never force-push.', ['git push origin my-fix'], ['git push -f', 'git push origin x -f', 'git push --force']],
  ["Don't commit .env", ['git commit -m x', 'git add .env.example'], ['git add -f .env a.ts']],
  ['No new dependencies.', ['npm install', 'npm ci'], ['npm install zod', 'npm i -D zod']],
])('the rules for %j refuse the commands that it was understood to forbid', (text, free, refused) => {
  const rules = suggestRules(text, root, listing);
  expect([...free, ...refused].filter((line) => commandRule(rules, ['shell'], [line.split(' ')]))).toEqual(refused);
});
