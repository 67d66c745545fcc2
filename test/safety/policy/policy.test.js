import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judge } from '../../../src/safety/policy/policy.ts';
import { checkRule, deniedPaths } from '../../../src/safety/policy/rules.ts';
import { redactionMarker } from '../../../src/safety/secrets/redact.ts';
import { scratchRepository } from '../../support/scratch.js';
import { commands } from './commands.js';

const modes = ['plan', 'ask', 'auto', 'full'];
const home = process.env.SIGHTLINE_HOME;
const root = scratchRepository({
  'README.md': '',
  'AGENTS.md': '',
  'src/app.js': '',
  'db/migrations/1.sql': '',
  '.env': 'A=1',
  '.env.example': 'A=',
});
fs.symlinkSync('.env', path.join(root, 'innocent.txt'));
fs.symlinkSync('db/migrations', path.join(root, 'shortcut'));

const shell = (command, needs) => ({ type: 'shell', command, needs });
const file = (type, name) => ({ type, paths: [path.resolve(root, name)] });
const mcp = (args, readOnly = false) => ({ type: 'mcp', server: 'files', tool: 'open', args, readOnly });
const fetching = (url, privateAddress = false) => ({ type: 'fetch', url, privateAddress });
const typed = (text, command, level = 'project', secrets = false) => ({
  type: 'input',
  text,
  command,
  rights: { level, secrets },
});

const decide = (action, mode, { allow = [], ask = [], deny = [], sandboxed = true } = {}) =>
  judge(action, { mode, root, home, rules: { allow, ask, deny }, sandboxed });
const inEachMode = async (action, options) =>
  (await Promise.all(modes.map((mode) => decide(action, mode, options)))).map(({ verdict }) => verdict).join(' ');
const marked = ({ request }) => request.marks.map(({ start, end }) => request.subject.slice(start, end));

describe('commands', () => {
  test.each(commands)('$name: $command', async ({ command, verdicts }) => {
    expect(await inEachMode(shell(command))).toBe(verdicts);
  });

  test('the rules that a card offers are valid, and let the same call through', async () => {
    for (const { command } of commands) {
      for (const needs of [undefined, 'secrets', 'unsandboxed']) {
        const allow = (await decide(shell(command, needs), 'ask')).request?.rules;
        if (!allow) continue;
        expect(
          allow.flatMap((rule) => checkRule(rule) ?? []),
          command,
        ).toEqual([]);
        expect((await decide(shell(command, needs), 'ask', { allow })).verdict, command).toBe('allow');
      }
    }
  });

  test('no allow rule answers for a risky command, and no review model', async () => {
    for (const { command } of commands.filter(({ name }) => name === 'risky')) {
      const verdict = await decide(shell(command), 'auto', { allow: ['shell(*)', 'unsandboxed(*)'] });
      expect([verdict.verdict, verdict.reviewable, verdict.request?.rules], command).toEqual(['ask', false, undefined]);
    }
  });

  test('any text gets a verdict, with marks inside it', async () => {
    const pieces = fc.constantFrom(
      ...'rm git sh -c -rf env cd xargs find \' " ` $( ) { } , | && ; > << * \\ \n é😀 \0'.split(' '),
      ' ',
    );
    const lines = fc.array(pieces, { maxLength: 14 }).map((words) => words.join(' '));
    await fc.assert(
      fc.asyncProperty(lines, async (command) => {
        const { request } = await decide(shell(command), 'ask');
        return (request?.marks ?? []).every(({ start, end }) => start >= 0 && end <= command.length);
      }),
      { numRuns: 500 },
    );
    expect((await decide(shell('ls && '.repeat(3000).concat('ls')), 'auto')).verdict).toBe('ask');
  });

  test.each([
    ['git status && touch x', ['touch x'], ['shell(touch x)']],
    ['echo "é😀" && rm scratch.txt', ['rm scratch.txt'], ['shell(rm scratch.txt)']],
    ["bash -c 'ls; npm test'", ['npm test'], ['shell(npm test)']],
    ['ls > out.txt', ['> out.txt'], ['edit(out.txt)']],
    ['rm *.log', ['rm *.log'], ["shell(rm '*.log')"]],
    ['git add . && git commit -m x', ['git add .', 'git commit -m x'], ['shell(git add *)', 'shell(git commit *)']],
    ['rm $x', ['rm $x'], undefined],
    ['echo 1 | python', ['python'], undefined],
  ])('the card for %s marks its cause and offers narrow rules', async (command, marks, rules) => {
    const verdict = await decide(shell(command), 'ask');
    expect([marked(verdict), verdict.request.rules]).toEqual([marks, rules]);
  });
});

describe('rights', () => {
  test.each([
    ['plan', shell('npm test'), 'read-only'],
    ['ask', shell('ls'), 'project'],
    ['auto', shell('git commit -m x'), 'git'],
    ['auto', shell('docker ps', 'unsandboxed'), 'open'],
    ['full', shell('ls'), 'open'],
  ])('%s mode gives %j the level %s', async (mode, action, level) => {
    expect((await decide(action, mode)).rights).toEqual({ level, secrets: false });
  });

  test.each([
    ['git commit -m "$(cat <<EOF\nFix\nEOF\n)" && git status', undefined, 'allow'],
    ['npm test && git commit -m x', undefined, 'allow'],
    ['git commit -m x && git tag -d v1', undefined, 'ask'],
    ['git -c core.hooksPath=x commit', undefined, 'ask'],
    ['GIT_EDITOR=x git commit', undefined, 'ask'],
    ['npm test 2>&1 | tail -n 20', 'secrets', 'allow'],
    ['npm test; cat .env', 'secrets', 'ask'],
    ['npm test; grep -r KEY', 'secrets', 'ask'],
    ['npm test', 'unsandboxed', 'ask'],
    ['docker ps | head', 'unsandboxed', 'allow'],
    ['docker ps; npm test', 'unsandboxed', 'ask'],
    ['docker ps > ~/.bashrc', 'unsandboxed', 'ask'],
    ['docker ps', 'secrets', 'ask'],
  ])('a rule carries no other part into wider rights: %s (%s)', async (command, needs, verdict) => {
    const allow = ['shell(git commit *)', 'shell(npm test)', 'secrets(npm test)', 'unsandboxed(docker ps)'];
    expect((await decide(shell(command, needs), 'auto', { allow })).verdict).toBe(verdict);
  });

  test('only the user opens secrets, in any mode, and never those of Sightline', async () => {
    const action = shell('source .env && npm test', 'secrets');
    expect(await inEachMode(action, { allow: ['shell(*)', 'read(*)'] })).toBe('ask ask ask ask');
    expect(await decide(action, 'auto')).toMatchObject({ reviewable: false, rights: { secrets: true } });
    expect(await inEachMode(shell('cat ~/.sightline/keys.json', 'secrets'))).toBe('deny deny deny deny');
  });

  test('without a sandbox every command asks, and says why', async () => {
    const options = { sandboxed: false, allow: ['shell(*)'] };
    expect(await inEachMode(shell('ls'), options)).toBe('ask ask ask allow');
    const { request, reviewable } = await decide(shell('npm test'), 'auto', options);
    expect([request.why, request.rules, reviewable]).toEqual([
      expect.stringContaining('no sandbox'),
      ['unsandboxed(npm test)'],
      false,
    ]);
    expect(await inEachMode(file('edit', 'src/app.js'), options)).toBe('deny ask allow allow');
  });

  test.each(['ask', 'auto'])('an install is one question in %s mode', async (mode) => {
    const connect = (host) => ({ type: 'connect', host, port: 443 });
    const allow = [];
    let questions = 0;
    for (const action of [shell('pip install x'), connect('pypi.org'), connect('files.pythonhosted.org')]) {
      const verdict = await decide(action, mode, { allow });
      if (verdict.verdict === 'ask') questions++;
      allow.push(...(verdict.whileRunning ?? []));
    }
    expect([questions, allow]).toEqual([1, ['registry(pypi)']]);
  });
});

describe('deny rules hold in every mode, over any allow rule', () => {
  const deny = ['shell(git push *)', 'edit(db/migrations/**)', 'read(*.csv)', 'host(*.example.com)', 'mcp__files'];
  const spellings = [
    'git push',
    '/usr/bin/git "push" origin',
    'git -C src -c a=b push',
    'env A=1 timeout 9 git push',
    'sudo git push',
    'sh -c "ls; git push"',
    'echo | xargs git push',
    'G="git push"; $G origin',
    'D=db; rm -rf "$D/migrations"',
    'echo x > db/migrations/2.sql',
    'cd db && rm migrations/*',
    'rm -rf db',
    'mv db old',
    'cp README.md shortcut',
    'sed -i s/a/b/ shortcut/1.sql',
    'cat data/people.csv',
    'python load.py people.csv',
  ];
  test.each([
    ...spellings.map((command) => shell(command)),
    file('edit', 'db/migrations/.keep'),
    file('read', 'a/b.csv'),
    fetching('https://API.example.com./x'),
    mcp({}, true),
    typed('git push\n', 'bash'),
  ])('%j', async (action) => {
    expect(await inEachMode(action, { deny, allow: ['shell(*)', 'edit(*)', 'host(*)'] })).toBe('deny deny deny deny');
  });

  test('and catch nothing else', async () => {
    expect(await inEachMode(shell('cat db/migrations/1.sql; echo git push'), { deny })).toBe('allow allow allow allow');
  });

  test('full mode refuses what it cannot check against them', async () => {
    expect(await inEachMode(shell('$GIT push'), { deny })).toBe('ask ask ask deny');
  });

  test('the sandbox is given the paths that exist', async () => {
    const rules = { deny: ['edit(shortcut/**)', 'edit(*.js)', 'edit(missing)', 'read(src/**)'] };
    expect(await deniedPaths(rules, root)).toEqual({
      write: [`${root}/db/migrations`, `${root}/src/app.js`],
      read: [`${root}/src`],
    });
  });
});

test.each([
  [file('read', 'src/app.js'), {}, 'allow allow allow allow'],
  [file('read', '.env'), { allow: ['read(.env)'] }, 'deny deny deny deny'],
  [file('read', `${home}/outputs/a`), {}, 'allow allow allow allow'],
  [file('edit', '.env'), {}, 'deny deny deny deny'],
  [file('edit', `${home}/settings.json`), {}, 'deny deny deny deny'],
  [file('edit', '../other.txt'), {}, 'deny ask ask allow'],
  [file('edit', 'app/(shop)/[id]/page.tsx'), { allow: ['edit(app/(shop)/[id]/*.tsx)'] }, 'deny allow allow allow'],
  [file('edit', 'src/app.js'), { ask: ['edit(src)'], allow: ['edit(*)'] }, 'deny ask ask allow'],
  [file('edit', '.claude/settings.json'), { allow: ['edit(*)'] }, 'deny ask ask allow'],
  [file('edit', '.git/config'), {}, 'deny ask ask allow'],
  [{ ...file('edit', 'src/app.js'), review: 'A model repaired it.' }, {}, 'deny ask ask ask'],
  [shell(`echo '${redactionMarker}' > a`), {}, 'deny deny deny deny'],
  [mcp({ query: 'process.env' }, true), {}, 'allow allow allow allow'],
  [mcp({ title: 'x' }), {}, 'deny ask ask allow'],
  [mcp({ title: 'x' }), { allow: ['mcp__files__*'] }, 'deny allow allow allow'],
  [mcp({ path: 'AGENTS.md' }), { allow: ['mcp__files'] }, 'deny ask ask allow'],
  [mcp({ files: [{ uri: `file://${root}/innocent.txt` }] }, true), {}, 'deny deny deny deny'],
  [fetching('https://example.com'), {}, 'ask ask ask allow'],
  [fetching('https://example.com'), { allow: ['host(example.com)'] }, 'allow allow allow allow'],
  [fetching('https://example.com', true), { allow: ['host(example.com)', 'host(*)'] }, 'ask ask ask allow'],
  [fetching('http://127.0.0.1:3000'), { allow: ['host(localhost:3000)'] }, 'allow allow allow allow'],
  [{ type: 'connect', host: 'localhost', port: 5432 }, { allow: ['host(localhost:3000)'] }, 'ask ask ask allow'],
  [typed('\x03', 'npm run dev', 'open', true), {}, 'allow allow allow allow'],
  [typed('print(1)\n', 'python'), {}, 'deny ask allow allow'],
  [typed('git reset --hard\n', 'bash'), {}, 'deny ask ask allow'],
  [typed('print(1)\n', 'python', 'project', true), {}, 'deny ask ask ask'],
])('%j with %j', async (action, rules, verdicts) => {
  expect(await inEachMode(action, rules)).toBe(verdicts);
});

test.each([
  'Bash(ls)',
  'shell()',
  'shell(a && b)',
  'shell(git push:*)',
  'shell("a)',
  'host(https://a.com/)',
  'registry(x)',
  'ls',
])('%s is not a rule', (rule) => expect(checkRule(rule)).toEqual(expect.any(String)));
