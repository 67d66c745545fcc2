import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { acceptHeld, restoreHeld } from '../../../src/safety/held-files/accept-or-restore.ts';
import { protectedPaths, protection } from '../../../src/safety/held-files/protected-paths.ts';
import { recordFile } from '../../../src/safety/held-files/record.ts';
import { SeenFiles } from '../../../src/safety/held-files/seen-files.ts';
import { guardedRepository } from '../../../src/safety/held-files/unseen-code.ts';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { patiently } from '../../workspace/shell/rig.js';
import { guarded } from './rig.js';

const rule = '.claude/rules/a.md';
const project = (files = { 'AGENTS.md': 'mine', [rule]: 'rule', 'notes.md': 'notes' }) => guarded(scratchFolder(files));

describe('a hold', () => {
  const changes = {
    'a change': [(one) => one.write({ 'AGENTS.md': 'theirs' }), ['AGENTS.md']],
    'a new file': [(one) => one.write({ '.claude/rules/b/c.md': 'theirs' }), ['.claude/rules/b/c.md']],
    'a deleted folder': [(one) => one.remove('.claude'), [rule]],
    'a link in the place of a file': [
      (one) => {
        one.remove('AGENTS.md');
        fs.symlinkSync('notes.md', one.file('AGENTS.md'));
      },
      ['AGENTS.md'],
    ],
    'a link in the place of a folder': [
      (one) => {
        one.remove('.claude');
        fs.symlinkSync(scratchFolder({ 'rules/a.md': 'theirs', 'rules/b.md': 'theirs' }), one.file('.claude'));
      },
      ['.claude', rule],
    ],
    'a folder that would hide a file': [(one) => fs.mkdirSync(one.file('AGENTS.override.md')), ['AGENTS.override.md']],
  };

  test.each(Object.keys(changes))('keeps the earlier files in force through %s, which can be undone', async (name) => {
    const [change, held] = changes[name];
    const one = project();
    const view = (seen) => [
      seen.text(one.file('AGENTS.md')),
      seen.text(one.file(rule)),
      seen.exists(one.file('.claude/rules')) &&
        seen.list(one.file('.claude/rules')).filter((entry) => entry.endsWith('.md')),
      seen.exists(one.file('.claude/rules/b/c.md')) || seen.exists(one.file('AGENTS.override.md')),
    ];
    const earlier = ['mine', 'rule', ['a.md'], false];
    await one.during(() => {
      change(one);
      expect(view(new SeenFiles(one.home))).toEqual(earlier);
    });
    expect([await one.held(), view(new SeenFiles(one.home))]).toEqual([held, earlier]);
    expect(view(new SeenFiles())).not.toEqual(earlier);
    await restoreHeld(one.home, [one.root], await one.tokens());
    expect([await one.held(), view(new SeenFiles()), one.onDisk('notes.md')]).toEqual([[], earlier, 'notes']);
  });

  test('ends when the content that was shown is accepted, and no other', async () => {
    const one = project();
    await one.during(() => one.write({ 'AGENTS.md': 'shown' }));
    const shown = await one.tokens();
    one.write({ 'AGENTS.md': 'later' });
    for (const decide of [acceptHeld, restoreHeld]) {
      await expect(decide(one.home, [one.root], shown)).rejects.toMatchObject({ code: 'held.stale' });
    }
    expect([one.loaded('AGENTS.md'), one.onDisk('AGENTS.md')]).toEqual(['mine', 'later']);
    await acceptHeld(one.home, [one.root], await one.tokens());
    expect([one.loaded('AGENTS.md'), await one.held()]).toEqual(['later', []]);
  });

  test('ends when the earlier content returns, and a restore keeps what it replaces', async () => {
    const one = project();
    await one.during(() => one.write({ 'AGENTS.md': 'theirs', [rule]: 'theirs too' }));
    one.write({ 'AGENTS.md': 'mine' });
    expect(await one.held()).toEqual([rule]);
    const folder = await restoreHeld(one.home, [one.root], await one.tokens());
    expect(fs.readFileSync(path.join(folder, rule), 'utf8')).toBe('theirs too');
  });

  test('does not arise from a save while no command runs, in full mode, or under a read-only command', async () => {
    const one = project();
    await one.during(() => one.write({ [rule]: 'theirs' }));
    one.write({ 'AGENTS.md': 'saved' });
    expect(one.loaded('AGENTS.md')).toBe('saved');
    await one.during(() => one.write({ 'CLAUDE.md': 'full' }), { mode: 'full', rules: { open: true, writable: [] } });
    await one.during(() => one.write({ 'GEMINI.md': 'saved' }), { rules: { open: false, writable: [] } });
    await one.during(() => {});
    expect(await one.held()).toEqual([rule]);
  });

  test('arises outside the sandbox too, and for the file behind a link', async () => {
    const one = project();
    fs.symlinkSync('notes.md', one.file('CLAUDE.md'));
    await one.during(() => one.write({ 'notes.md': 'theirs' }), { rules: undefined });
    expect([await one.held(), one.loaded('CLAUDE.md')]).toEqual([['notes.md'], 'notes']);
  });

  test("binds a project that lies within the folder, and one's damaged record fails closed", async () => {
    const outer = project({ 'app/AGENTS.md': 'mine' });
    await outer.during(() => outer.write({ 'app/AGENTS.md': 'theirs' }));
    const inner = guarded(outer.file('app'), outer.home);
    expect([inner.loaded('AGENTS.md'), await inner.held()]).toEqual(['mine', ['AGENTS.md']]);
    fs.writeFileSync(recordFile(outer.home, outer.root), '{');
    await expect(outer.during(() => {})).rejects.toMatchObject({ code: 'held.damaged' });
  });
});

describe('names', () => {
  test('are those that a loader, the terminal or git would open', async () => {
    const guardedNames = `.envrc app/.envrc mise.toml .mise.toml mise.local.toml .mise.Dev.local.toml .mise/config.toml
      .config/mise.toml .config/mise/conf.d/a.toml .husky/pre-commit tools/hooks/pre-push team.gitconfig
      scripts/lint.sh`.split(/\s+/);
    const free = ['docs/agents.md', 'docs/claude.md', 'promise.toml', '.config/other.toml', 'tools/build.sh'];
    const root = scratchRepository();
    writeFiles(root, { 'team.gitconfig': '[core]\nhooksPath = tools/hooks\n' });
    git(root, 'config', 'include.path', '../team.gitconfig');
    fs.symlinkSync('../../scripts/lint.sh', path.join(root, '.git/hooks/pre-commit'));
    const all = [...guardedNames, ...free];
    const why = await protection(root);
    expect(all.filter((name) => why(path.join(root, name)))).toEqual(guardedNames);

    writeFiles(root, Object.fromEntries(all.filter((name) => name !== 'team.gitconfig').map((name) => [name, ''])));
    const { settings } = await protectedPaths(root);
    const readOnly = (name) => settings.some((place) => `${root}/${name}/`.startsWith(`${place}/`));
    expect(all.filter(readOnly)).toEqual(guardedNames);
  });

  test("what the terminal or git would run is said plainly, and Sightline's git waits for an included file", async () => {
    const one = guarded(scratchRepository({ 'a.txt': 'a' }));
    one.git('config', 'include.path', '../team.gitconfig');
    one.git('config', 'core.hooksPath', 'hooks');
    await one.during(() => one.write({ '.envrc': 'export A=1', 'hooks/pre-commit': 'true' }));
    expect(one.notices.at(-1)).toMatch(/terminal may run \.envrc.*git may run hooks\/pre-commit/);
    const repository = guardedRepository(one);
    expect(await repository.uncommitted()).toContain('.envrc');

    await one.during(() => one.write({ 'team.gitconfig': '[core]\npager = cat\n' }));
    await expect(repository.uncommitted()).rejects.toThrow(/not seen: team\.gitconfig/);
    await acceptHeld(one.home, [one.root], await one.tokens());
    expect(await repository.uncommitted()).toContain('team.gitconfig');
  });
});

describe("git's control files", () => {
  const elsewhere = () => scratchRepository();
  const plants = {
    '.git/commondir': (one) => one.write({ '.git/commondir': elsewhere() + path.normalize('/.git') }),
    '.git/config.worktree': (one) => one.write({ '.git/config.worktree': '[core]\npager = cat\n' }),
    '.git/hooks': (one) => fs.symlinkSync('../scripts', one.file('.git/hooks')),
    '.git/worktrees/x/commondir': (one) => one.write({ '.git/worktrees/x/commondir': '../../../scripts' }),
    '.git/modules/a/b/hooks': (one) =>
      one.write({ '.git/modules/a/b/HEAD': '', '.git/modules/a/b/hooks/pre-push': '' }),
    'lib/.git': (one) => one.write({ 'lib/.git': `gitdir: ${elsewhere()}/.git` }),
  };

  test.each(Object.keys(plants))('a new %s is set aside', async (name) => {
    const one = guarded(scratchRepository({ 'scripts/pre-commit': 'true' }));
    one.remove('.git/hooks');
    expect(await one.during(() => plants[name](one))).toEqual([expect.stringContaining(`project: ${name}. `)]);
    expect([fs.existsSync(one.file(name)), one.onDisk('scripts/pre-commit')]).toEqual([false, 'true']);
  });

  test("the user's worktrees, clones, submodules and moved repositories come to no harm", async () => {
    const [one, library] = [guarded(scratchRepository({ 'a.txt': 'a' })), scratchRepository({ 'b.txt': 'b' })];
    const local = ['-c', 'protocol.file.allow=always'];
    writeFiles(library, { '.git/hooks/pre-push': 'true' });
    one.git(...local, 'submodule', '-q', 'add', library, 'lib');
    one.git('commit', '-qm', 'Add');
    one.git('submodule', '-q', 'deinit', 'lib');
    one.remove('.git/modules');
    one.git('config', 'extensions.worktreeConfig', 'true');
    one.git('config', '--worktree', 'core.pager', 'cat');
    one.git('init', '-q', 'mine');
    one.write({ 'mine/.git/hooks/pre-commit': 'true' });
    const notes = await one.during(() => {
      one.git('worktree', 'add', '-q', 'inner');
      one.git('worktree', 'add', '-q', '../beside');
      git(library, 'worktree', 'add', '-q', one.file('foreign'));
      one.git('clone', '-q', library, 'copy');
      one.git(...local, 'submodule', '-q', 'update', '--init');
      fs.renameSync(one.file('mine'), one.file('moved'));
    });
    expect(notes).toEqual([]);
    for (const name of ['inner', '../beside', 'foreign', 'copy', 'lib']) {
      expect(git(one.file(name), 'rev-parse', '--show-toplevel').trim()).toBe(one.file(name));
    }
  });

  test('a hook planted later in a repository that a living command has made is set aside', async () => {
    const one = guarded(scratchRepository());
    one.sandbox.busy = true;
    await one.during(() => one.git('init', '-q', 'new'));
    await one.during(() => {});
    one.write({ 'new/.git/hooks/pre-commit': 'true' });
    await expect.poll(() => one.notices.at(-1), patiently).toContain('run code: new/.git/hooks.');
    expect(one.onDisk('new/.git/hooks/pre-commit')).toBeUndefined();
  });
});
