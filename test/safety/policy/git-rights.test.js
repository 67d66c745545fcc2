import { describe, expect, test } from 'vitest';
import { judge } from '../../../src/safety/policy/policy.ts';
import { checkRule } from '../../../src/safety/policy/rules.ts';
import { scratchRepository } from '../../support/scratch.js';

const root = scratchRepository({ 'AGENTS.md': '', 'src/app.js': '' });
const home = process.env.SIGHTLINE_HOME;

const decide = (action, mode = 'auto', rules = {}) =>
  judge(action, { mode, root, home, rules: { allow: [], ask: [], deny: [], ...rules }, sandboxed: true });
const inEachMode = async (action, rules) =>
  (await Promise.all(['plan', 'ask', 'auto', 'full'].map((mode) => decide(action, mode, rules))))
    .map(({ verdict }) => verdict)
    .join(' ');
const shell = (command, needs) => ({ type: 'shell', command, needs });

test.each([
  ['git checkout main', true],
  ['git switch -c fix origin/main', true],
  ['git add -A && git stash', true],
  ['git pull', true],
  ['git rebase main', true],
  ['git reset --keep HEAD~1', true],
  ['git co main', true],
  ['git add AGENTS.md && git commit -m x', undefined],
  ['git checkout -b fix', undefined],
  ['git switch -c fix', undefined],
  ['git branch a && git tag b && git fetch && git push', undefined],
  ['git reset HEAD~1 && git restore --staged . && git rm --cached a', undefined],
])('whether %s may replace instruction files is %s', async (command, checkout) => {
  const { rights } = await decide(shell(command));
  expect([rights.level, rights.checkout]).toEqual(['git', checkout]);
});

describe('the credentials that a command is given', () => {
  test.each([
    ['git commit -m x', [], 'allow', undefined],
    ['git commit -m x', ['shell(git commit *)'], 'allow', ['sign']],
    ['git tag -d v1', [], 'ask', ['sign']],
    ['git push -u origin fix', [], 'ask', ['push', 'sign']],
    ['git pull --rebase && npm test && git push', [], 'ask', ['push', 'fetch', 'sign']],
    ['git ls-remote origin', [], 'ask', ['fetch', 'sign']],
    ['git remote update', [], 'ask', ['fetch', 'sign']],
    ['git submodule update --init', [], 'ask', ['fetch', 'sign']],
    ['npm test && git push', ['shell(git push *)'], 'allow', ['push', 'sign']],
    ['git commit -m x && git push', ['shell(git push *)'], 'allow', ['push']],
  ])('%s with the rules %j', async (command, allow, verdict, credentials) => {
    const { rights, ...rest } = await decide(shell(command), 'auto', { allow });
    expect([rest.verdict, rights.level, rights.credentials]).toEqual([verdict, 'git', credentials]);
  });

  test('the card says so, and only the user may answer it', async () => {
    for (const command of ['git push', 'git push --force']) {
      const { request, reviewable } = await decide(shell(command));
      expect(request.why).toContain('Git will push with your credentials, which the command cannot see.');
      expect(reviewable).toBe(false);
    }
  });

  test('there are none in plan mode, or for a repository in a temporary folder', async () => {
    expect((await decide(shell('git ls-remote'), 'plan')).rights).toEqual({ level: 'read-only', secrets: false });
    expect((await decide(shell('git -C /tmp/sightline-table push'))).rights).toEqual({
      level: 'project',
      secrets: false,
    });
  });

  test('a push with secrets, and a change of configuration, leave the sandbox', async () => {
    const { rights, request } = await decide(shell('git push', 'secrets'));
    expect(rights).toMatchObject({ level: 'open', secrets: true });
    expect(request.why).not.toContain('cannot see');
    expect((await decide(shell('git config a.b c'))).rights.level).toBe('open');
  });
});

describe('a use of credentials', () => {
  const using = (use, command, covered = false) => ({
    type: 'credentials',
    use,
    command,
    covered,
    ...(use === 'sign' ? { target: 'gpg' } : { target: 'git@example.com:a/b.git', host: 'example.com' }),
  });

  test.each([
    [using('push', 'git push', true), {}, 'deny allow allow allow'],
    [using('sign', 'git commit -m x'), {}, 'deny ask ask allow'],
    [using('push', 'git push', true), { deny: ['host(example.com)'] }, 'deny deny deny deny'],
    [using('push', 'git add . && make release'), { deny: ['shell(git push *)'] }, 'deny deny deny deny'],
    [using('fetch', 'git pull', true), { deny: ['shell(git fetch *)'] }, 'deny deny deny deny'],
    [using('fetch', 'git fetch', true), { deny: ['shell(git push *)', 'shell(git pull *)'] }, 'deny allow allow allow'],
    [using('push', 'git push', true), { deny: ['shell(git push --force *)'] }, 'deny allow allow allow'],
    [using('push', 'make release'), { allow: ['host(example.com)', 'shell(git push)'] }, 'deny ask ask allow'],
    [using('push', 'make release'), { allow: ['shell(*)'], ask: ['shell(git push *)'] }, 'deny ask ask allow'],
  ])('%j with %j', async (action, rules, verdicts) => {
    expect(await inEachMode(action, rules)).toBe(verdicts);
  });

  test.each([
    ['sign', 'git add -A && git commit -m "$(date)"', ['shell(git commit *)']],
    ['sign', 'git rebase main', ['shell(git rebase *)']],
    ['sign', 'git tag -s v1 -m x', ['shell(git tag -s *)']],
    ['sign', 'git add . && npm version patch', ['shell(git commit *)']],
    ['push', 'git add . && make release', ['shell(git push *)']],
  ])('to %s for %s offers a rule that works next time', async (use, command, allow) => {
    const { request, reviewable, whileRunning } = await decide(using(use, command));
    expect([request.subject, request.rules, reviewable]).toEqual([command, allow, false]);
    expect(request.why).toContain(using(use).target);
    expect(whileRunning).toEqual(use === 'sign' ? allow : []);
    expect(allow.flatMap((rule) => checkRule(rule) ?? [])).toEqual([]);
    expect((await decide(using(use, command), 'auto', { allow })).verdict).toBe('allow');
  });
});

test.each([
  ['s\n', 'git add -p', undefined, 'deny ask allow allow'],
  ['git commit -m x\n', 'git add .; bash', undefined, 'deny ask allow allow'],
  ['git tag -d v1\n', 'git add .; bash', undefined, 'deny ask ask allow'],
  ['ls\n', 'git push; bash', ['push'], 'deny ask ask allow'],
])('typing %j into %s', async (text, command, credentials, verdicts) => {
  const rights = { level: 'git', secrets: false, credentials };
  expect(await inEachMode({ type: 'input', text, command, rights })).toBe(verdicts);
});
