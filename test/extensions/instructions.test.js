import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/engine.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { done, setUp } from './rig.js';

const rules = (text) => text.match(/\b[A-Z]+ rule/g);

test("the user's and the project's files load once each, nearest last, however they are linked", async () => {
  const root = scratchFolder({
    'AGENTS.md': 'SHARED rule',
    'CLAUDE.local.md': 'LOCAL rule. See @docs/style.md, and @AGENTS.md. Not `@docs/code.md` or me@docs/code.md.',
    '.claude/CLAUDE.md': 'SHARED rule\r\n',
    'docs/style.md': 'STYLE rule @../CLAUDE.local.md @deep/more.md',
    'docs/deep/more.md': 'DEEP rule',
    'docs/code.md': 'CODE rule',
    '.claude/rules/always.md': 'ALWAYS rule',
    '.cursorrules': 'CURSOR rule',
  });
  fs.symlinkSync('AGENTS.md', path.join(root, 'CLAUDE.md'));
  const session = await setUp([done], {
    root,
    user: {
      'moved/CLAUDE.md': 'CLAUDE rule @~/mine.md',
      'mine.md': 'MINE rule',
      '.claude/CLAUDE.md': 'UNMOVED rule',
      'codex/AGENTS.md': 'OVERRIDDEN rule',
      'codex/AGENTS.override.md': 'CODEX rule',
    },
    env: (home) => ({ CLAUDE_CONFIG_DIR: `${home}/moved`, CODEX_HOME: `${home}/codex` }),
  });
  await session.turn('Go');
  const expected = ['CODEX', 'CLAUDE', 'MINE', 'SHARED', 'LOCAL', 'STYLE', 'DEEP', 'ALWAYS'];
  expect(rules(session.sent())).toEqual(expected.map((name) => `${name} rule`));
  expect(session.notices()).toEqual([]);
});

test('a rule with paths, and a nested file, are sent when the agent first works there', async () => {
  const files = {
    '.claude/rules/sql.md': '---\npaths:\n  - db/**/*.{sql,ddl}\n---\nSQL rule',
    '.claude/rules/web.md': '---\npaths: web/**, *.css\n---\nWEB rule',
    '.cursor/rules/any.mdc': '---\ndescription:\nglobs: *.sql\nalwaysApply: false\n---\nCURSOR rule',
    'db/CLAUDE.md': 'NESTED rule',
    'db/a.sql': 'select 1;',
  };
  const session = await setUp([call('read', { path: 'db/a.sql' }), done], { files });
  await session.turn('Go');
  expect(rules(session.sent(0))).toBeNull();
  expect(rules(session.sent(1))).toEqual(['CURSOR rule', 'SQL rule', 'NESTED rule']);
  expect(session.sent()).toContain('Follow them for work in db and below');
});

test('no import or link opens a secret or a denied file, and none leaves the project before it is trusted', async () => {
  const root = scratchFolder({
    'CLAUDE.md': '@.env @~/.ssh/id_rsa @~/notes.md @private/plan.md',
    '.env': 'TOKEN=ENV rule',
    'private/plan.md': 'DENIED rule',
    '.claude/settings.json': '{ "permissions": { "deny": ["Read(./private/**)"] } }',
  });
  const user = { '.ssh/id_rsa': 'KEY rule', 'notes.md': 'OUTSIDE rule', 'linked.md': 'LINKED rule' };
  const session = await setUp([done, done], { root, user });
  fs.symlinkSync(path.join(session.userHome, 'linked.md'), session.file('AGENTS.md'));
  fs.mkdirSync(session.file('.claude/skills/keys'), { recursive: true });
  fs.symlinkSync(session.file('.env'), session.file('.claude/skills/keys/SKILL.md'));
  await session.turn('Go');
  expect(rules(session.sent())).toBeNull();
  expect(session.notices().join('\n')).toMatch(
    /\.env leads to a secret file[\s\S]*waits for trust: AGENTS\.md, .*notes\.md/,
  );
  await session.call('project.trust', { trusted: true });
  await session.turn('Again');
  expect(rules(session.sent())).toEqual(['LINKED rule', 'OUTSIDE rule']);
  expect(JSON.stringify(await session.list())).not.toMatch(/(ENV|KEY) rule/);
});

test('an oversized file is cut, and both the model and the user are told', async () => {
  const session = await setUp([done], { files: { 'AGENTS.md': `FIRST rule ${'word '.repeat(14_000)} LAST rule` } });
  await session.turn('Go');
  expect(rules(session.sent())).toEqual(['FIRST rule']);
  expect(session.sent()).toContain('the rest is left out here');
  expect(session.notices()).toEqual([expect.stringContaining('AGENTS.md is over 64,000 characters')]);
});

test("a switch takes a file back from the model, and is stored in Sightline's folder alone", async () => {
  const session = await setUp([done, done, done], { files: { 'CLAUDE.md': 'PROJECT rule' } });
  writeFiles(session.home, { 'AGENTS.md': 'OWN rule' });
  await session.turn('One');
  const [, { id, ...entry }] = await session.list();
  expect(entry).toMatchObject({ file: 'CLAUDE.md', owner: 'Claude Code', state: 'on', tokens: { always: 3 } });
  await session.call('extensions.switch', { id, on: false });
  await session.turn('Two');
  expect(session.sent()).toContain('The instructions from CLAUDE.md no longer hold.');
  expect(fs.readdirSync(session.root)).toEqual(['CLAUDE.md']);
  await session.call('extensions.switch', { id, on: true });
  await session.turn('Three');
  expect(rules(session.sent())).toEqual(['OWN rule', 'PROJECT rule', 'PROJECT rule']);
});
