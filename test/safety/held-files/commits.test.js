import fs from 'node:fs';
import { expect, test } from 'vitest';
import { holdOf } from '../../../src/safety/held-files/hold.ts';
import { inheritHolds } from '../../../src/safety/held-files/inherit.ts';
import { scratchRepository } from '../../support/scratch.js';
import { guarded } from './rig.js';

const settings = '.claude/settings.json';
const local = '.claude/settings.local.json';

/** On `main`, beside a branch `other` that changes one protected file, deletes one and adds one. */
function project() {
  const one = guarded(scratchRepository({ 'AGENTS.md': 'main\n', [settings]: '{}', '.gitignore': `${local}\n` }));
  one.git('checkout', '-qb', 'other');
  one.remove(settings);
  one.commit({ 'AGENTS.md': 'other\n', 'lib/CLAUDE.md': 'new\n' });
  one.git('checkout', '-q', 'main');
  one.commit({ 'a.txt': 'a' });
  one.write({ [local]: '{"mine":1}' });
  one.beginTurn();
  return one;
}

test('a checkout, a rebase or a pick of older commits holds nothing', async () => {
  const one = project();
  for (const [command, text] of [
    ['checkout -q other', 'other\n'],
    ['rebase -q main', 'other\n'],
    ['checkout -q main', 'main\n'],
    ['cherry-pick other@{1}', 'other\n'],
    ['checkout HEAD~1 -- AGENTS.md', 'main\n'],
  ]) {
    expect(await one.during(() => one.git(...command.split(' '))), command).toEqual([]);
    expect(one.loaded('AGENTS.md')).toBe(text);
  }
  expect([one.loaded(settings), one.loaded('lib/CLAUDE.md'), one.notices]).toEqual([undefined, 'new\n', []]);
});

test("the user's own edit comes back from a stash unheld, and so does a stash from before the turn", async () => {
  const one = project();
  one.write({ 'AGENTS.md': 'stashed earlier\n' });
  one.git('stash', '-q');
  one.write({ 'AGENTS.md': 'my edit\n' });
  one.beginTurn();
  for (const command of ['stash -q', 'stash pop -q', 'stash -q', 'stash pop -q stash@{1}']) {
    expect(await one.during(() => one.git(...command.split(' '))), command).toEqual([]);
  }
  expect(one.loaded('AGENTS.md')).toBe('stashed earlier\n');
});

test("a commit of the turn's own excuses nothing, whatever its date, nor in a later turn", async () => {
  const one = project();
  await one.during(() => {
    one.write({ 'AGENTS.md': 'planted\n' });
    one.git('checkout', '-qb', 'work');
    one.git('rm', '-q', settings);
    one.git('commit', '-qam', 'Old', '--date=2001-01-01T00:00:00');
  });
  expect(await one.held()).toEqual([settings, 'AGENTS.md']);
  one.beginTurn();
  await one.during(() => one.git('checkout', '-q', 'main'));
  expect(await one.held()).toEqual([]);
  await one.during(() => one.git('checkout', '-q', 'work'));
  expect([await one.held(), one.loaded('AGENTS.md')]).toEqual([[settings, 'AGENTS.md'], 'main\n']);
});

test('a deletion that no checkout made is held, though older commits lack the file', async () => {
  const one = project();
  one.commit({ '.mcp.json': '{}' });
  one.beginTurn();
  await one.during(() => {
    one.remove(local);
    one.remove(settings);
    one.git('rm', '-q', '.mcp.json');
    one.git('commit', '-qm', 'Gone');
  });
  expect(await one.held()).toEqual([settings, local, '.mcp.json']);
  expect(one.loaded(local)).toBe('{"mine":1}');
});

test.each([
  ['a replace ref', (one, old, forged) => one.git('replace', old, forged)],
  ['a graft', (one, old, forged) => fs.writeFileSync(one.file('.git/info/grafts'), `${old} ${forged}\n`)],
])('%s cannot make a new commit pass for an older one', async (_, forge) => {
  const one = project();
  const old = one.git('rev-parse', 'other').trim();
  await one.during(() => {
    one.commit({ 'AGENTS.md': 'planted\n' });
    forge(one, old, one.git('rev-parse', 'HEAD').trim());
  });
  expect(await one.held()).toEqual(['AGENTS.md']);
});

test("an older commit's link does not bring in a target that the command wrote", async () => {
  const one = project();
  one.git('checkout', '-qb', 'linked');
  fs.symlinkSync('notes.txt', one.file('CLAUDE.md'));
  one.commit({ 'notes.txt': 'committed' });
  one.git('checkout', '-q', 'main');
  one.beginTurn();
  await one.during(() => {
    one.git('checkout', '-q', 'linked');
    one.write({ 'notes.txt': 'planted' });
  });
  expect([await one.held(), one.loaded('CLAUDE.md')]).toEqual([['notes.txt'], undefined]);
});

test("a sub-agent's worktree holds what its parent's turn committed and then took out of sight", async () => {
  const one = project();
  const known = one.beginTurn();
  await one.during(() => {
    one.commit({ 'CLAUDE.md': 'planted\n', 'AGENTS.md': 'other\n' });
    one.remove('CLAUDE.md');
    one.write({ 'AGENTS.md': 'main\n' });
  });
  one.git('worktree', 'add', '-q', '../child');
  const child = guarded(one.file('../child'), one.home);
  await inheritHolds(holdOf(child), { project: one.root, parent: { root: one.root, known } });
  expect([await one.held(), await child.held(), child.loaded('CLAUDE.md')]).toEqual([[], ['CLAUDE.md'], undefined]);
});
