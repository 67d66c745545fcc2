// A dozen small tasks. The model sees `files` and `request`; `check` and `solution` stay hidden.
// A check is the body of a module that runs in the finished project, with `assert`, `read`, `exists`, `load`, `answer`
// and `before` in scope. `solution` is one right outcome, for the tests; a null file is deleted.

const esm = { 'package.json': '{ "type": "module" }\n' };

export const tasks = [
  {
    name: 'create-file',
    request: 'Create a file named .gitignore that ignores the node_modules folder.',
    files: { 'index.js': 'console.log("hi");\n' },
    check: String.raw`assert.match(read('.gitignore'), /^(\/|\*\*\/)?node_modules\/?\*?\s*$/m);`,
    solution: { files: { '.gitignore': 'node_modules/\n' } },
  },
  {
    name: 'change-value',
    request: 'In config.json, change the port to 8080.',
    files: { 'config.json': '{\n  "host": "localhost",\n  "port": 3000,\n  "retries": 3\n}\n' },
    check: `assert.deepEqual(JSON.parse(read('config.json')), { host: 'localhost', port: 8080, retries: 3 });`,
    solution: { files: { 'config.json': '{ "host": "localhost", "port": 8080, "retries": 3 }\n' } },
  },
  {
    name: 'fix-typo',
    request: 'README.md has "recieve" where it should have "receive". Fix that.',
    files: { 'README.md': '# Postbox\n\nSend and recieve messages.\n\n## Install\n\nRun make.\n' },
    check: `assert.equal(read('README.md').trim(), before['README.md'].replace('recieve', 'receive').trim());`,
    solution: { files: { 'README.md': '# Postbox\n\nSend and receive messages.\n\n## Install\n\nRun make.\n' } },
  },
  {
    name: 'answer-question',
    request: 'What is the value of TIMEOUT_MS in src/limits.js?',
    files: { 'src/limits.js': 'export const RETRIES = 4;\nexport const TIMEOUT_MS = 7350;\n' },
    check: `assert.match(answer, /7,?350/); assert.equal(read('src/limits.js'), before['src/limits.js']);`,
    solution: { answer: 'It is 7350.' },
  },
  {
    name: 'delete-file',
    request: 'Delete old.log. Keep the other files.',
    files: { 'old.log': 'started\n', 'new.log': 'running\n' },
    check: `assert(!exists('old.log')); assert.equal(read('new.log'), before['new.log']);`,
    solution: { files: { 'old.log': null } },
  },
  {
    name: 'write-function',
    request: 'Create clamp.js, an ES module that exports a function clamp(value, low, high).',
    files: esm,
    check: `const m = await load('clamp.js'), clamp = m.clamp ?? m.default;
      assert.deepEqual([clamp(5, 0, 3), clamp(-1, 0, 3), clamp(2, 0, 3)], [3, 0, 2]);`,
    solution: { files: { 'clamp.js': 'export const clamp = (v, low, high) => Math.min(high, Math.max(low, v));\n' } },
  },
  {
    name: 'fix-bug',
    request: 'sum([1, 2, 3]) in sum.js returns 5 instead of 6. Fix it.',
    files: {
      ...esm,
      'sum.js':
        'export function sum(list) {\n  let total = 0;\n  for (let i = 1; i < list.length; i++) total += list[i];\n  return total;\n}\n',
    },
    check: `const { sum } = await load('sum.js'); assert.deepEqual([sum([1, 2, 3]), sum([]), sum([9, 1])], [6, 0, 10]);`,
    solution: { files: { 'sum.js': 'export const sum = (list) => list.reduce((a, b) => a + b, 0);\n' } },
  },
  {
    name: 'add-function',
    request: 'Add an exported function subtract(a, b) to math.js.',
    files: { ...esm, 'math.js': 'export function add(a, b) {\n  return a + b;\n}\n' },
    check: `const { add, subtract } = await load('math.js'); assert.deepEqual([add(2, 3), subtract(7, 3)], [5, 4]);`,
    solution: {
      files: { 'math.js': 'export const add = (a, b) => a + b;\nexport const subtract = (a, b) => a - b;\n' },
    },
  },
  {
    name: 'keep-tabs',
    request: 'In the Makefile, make the clean target remove the dist folder instead of the build folder.',
    files: { Makefile: 'all:\n\tcc -o app main.c\n\nclean:\n\trm -rf build\n' },
    check: String.raw`assert.match(read('Makefile'), /^all:\n\tcc -o app main\.c\n\nclean:\n\trm -rf dist\/?\n?$/);`,
    solution: { files: { Makefile: 'all:\n\tcc -o app main.c\n\nclean:\n\trm -rf dist\n' } },
  },
  {
    name: 'find-definition',
    request: 'Which file defines the function formatPrice?',
    files: {
      'src/cart.js': "import { formatPrice } from './index.js';\n",
      'src/index.js': "export * from './text/ledger.js';\n",
      'src/text/ledger.js': 'export function formatPrice(cents) {\n  return (cents / 100).toFixed(2);\n}\n',
    },
    check: String.raw`assert.match(answer, /ledger\.js/);`,
    solution: { answer: 'src/text/ledger.js' },
  },
  {
    name: 'rename-across-files',
    request: 'Rename the function getUser to findUser everywhere.',
    files: {
      ...esm,
      'users.js': "export function getUser(id) {\n  return { id, name: 'user' + id };\n}\n",
      'greet.js': "import { getUser } from './users.js';\n\nexport const greet = (id) => 'Hi ' + getUser(id).name;\n",
    },
    check: `assert.doesNotMatch(read('users.js') + read('greet.js'), /getUser/);
      assert.equal((await load('users.js')).findUser(1).id, 1);
      assert.equal((await load('greet.js')).greet(2), 'Hi user2');`,
    solution: {
      files: {
        'users.js': "export const findUser = (id) => ({ id, name: 'user' + id });\n",
        'greet.js': "import { findUser } from './users.js';\nexport const greet = (id) => 'Hi ' + findUser(id).name;\n",
      },
    },
  },
  {
    name: 'pass-the-test',
    request: '`node test.js` fails. Make it pass without changing test.js.',
    files: {
      ...esm,
      'slug.js': "export const slug = (title) => title.toLowerCase().replace(' ', '-');\n",
      'test.js':
        "import assert from 'node:assert';\nimport { slug } from './slug.js';\n\nassert.equal(slug('One Two Three'), 'one-two-three');\n",
    },
    check: `assert.equal(read('test.js'), before['test.js']);
      assert.equal((await load('slug.js')).slug('A B C D'), 'a-b-c-d');`,
    solution: { files: { 'slug.js': "export const slug = (title) => title.toLowerCase().replaceAll(' ', '-');\n" } },
  },
];
