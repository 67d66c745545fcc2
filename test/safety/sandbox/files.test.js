import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { openRig, testRig } from '../../workspace/shell/rig.js';

const settings = ['AGENTS.md', 'app/[id]/AGENTS.md', '.sightline/settings.json', '.claude/settings.json', '.mcp.json'];
const files = { ...Object.fromEntries(settings.map((name) => [name, '{}'])), '.gitignore': '.env*\n' };
const root = writeFiles(scratchRepository(files, "it's a [new] projé*t"), { '.env': 'TOKEN=from-the-env-file\n' });
const home = scratchFolder({ 'keys.json': 'own-key', 'outputs/session/a.txt': 'saved output' }, 'sightline');
const outside = scratchFolder({}, 'outside');
writeFiles(os.homedir(), { '.ssh/id_ed25519': 'private-key', '.aws/credentials': 'cloud-key' });
const rig = openRig(root, home);
afterAll(() => rig.close());

describe('writes', () => {
  const places = {
    temp: '$TMPDIR/file',
    project: 'file',
    cache: '~/.npm/file',
    git: '.git/file',
    hooks: '.git/hooks/file',
    config: '.git/config',
    home: '~/.gitconfig',
    outside: `${outside}/file`,
    outputs: `${home}/outputs/file`,
    ...Object.fromEntries(settings.map((name) => [name, `'${name}'`])),
  };
  const probe = Object.entries(places).map(([name, file]) => `(: >>${file}) 2>/dev/null && echo '${name}'`);

  test.each([
    ['read-only', ['temp']],
    ['project', ['temp', 'project', 'cache']],
    ['git', ['temp', 'project', 'cache', 'git']],
    ['open', Object.keys(places).filter((name) => name !== 'outputs')],
  ])('level %s allows only its own places', async (level, allowed) => {
    const { output } = await rig.run(`${probe.join('\n')}\ntrue`, { level });
    expect(output.split('\n[exit 0]')[0].split('\n')).toEqual(allowed);
  });

  test('a refusal is explained, also through a link', async () => {
    const { output } = await rig.run(`ln -s ${outside} link; echo x > link/other; rm link`);
    expect(output).toMatch(/The sandbox blocked a write: .*link\/other.*retry once with needs: "unsandboxed"/s);
    expect(fs.existsSync(path.join(outside, 'other'))).toBe(false);
  });

  test.each(['project', 'git'])('protected files cannot be removed or renamed at level %s', async (level) => {
    await rig.run('rm -f AGENTS.md; mv .claude a; mv app b; mv .git c; mv .git/hooks .git/d', { level });
    expect([...settings, '.git/hooks'].filter((name) => !rig.exists(name))).toEqual([]);
  });

  test('a protected file stays read-only after an editor has replaced it', async () => {
    await rig.run('true');
    fs.writeFileSync(path.join(root, 'saving'), 'mine');
    fs.renameSync(path.join(root, 'saving'), path.join(root, 'AGENTS.md'));
    await rig.run('echo theirs > AGENTS.md');
    expect(rig.read('AGENTS.md')).toBe('mine');
  });

  test('no placeholder appears in the project', async () => {
    const before = git(root, 'status', '--short', '--ignored');
    const { id } = await rig.run('cat');
    expect(git(root, 'status', '--short', '--ignored')).toBe(before);
    await rig.input({ id, stop: true });
  });
});

describe('reads', () => {
  const readAll = `cat .env ~/.ssh/id_ed25519 ~/.aws/credentials ${home}/keys.json ${home}/outputs/session/a.txt`;

  test.each(['read-only', 'project', 'git', 'open'])('secrets and own data are hidden at level %s', async (level) => {
    const { output } = await rig.run(`${readAll}; ln -sf "$PWD/.env" $TMPDIR/link; cat $TMPDIR/link`, { level });
    expect(output).not.toMatch(/from-the-env-file|private-key|cloud-key|own-key/);
    expect(output).toContain('saved output');
    expect(output).toMatch(/hides secret files: (?=.*\.env)(?=.*\.ssh).*needs: "secrets"/);
  });

  test("the right to secrets unmasks them, but never Sightline's own", async () => {
    const { output } = await rig.run(readAll, { secrets: true });
    expect(output).toMatch(/from-the-env-file.*private-key.*cloud-key/s);
    expect(output).not.toContain('own-key');
  });

  test('a new secret file is hidden from the next command, while an earlier one runs on', async () => {
    const earlier = await rig.run('read; echo still here');
    writeFiles(root, { '.env.local': 'TOKEN=added-later\n' });
    expect((await rig.run('cat .env.local')).output).toMatch(/^cat: .*hides secret files: \.env\.local/s);
    expect((await rig.input({ id: earlier.id, text: '\n' })).output).toContain('still here');
  });

  test("a project inside Sightline's folder can be worked in", async () => {
    const inner = testRig(writeFiles(path.join(home, 'worktrees/one'), { 'a.txt': 'a' }), home);
    for (const level of ['project', 'open']) await inner.run(`cat a.txt ${home}/keys.json > ${level}`, { level });
    expect([inner.read('project'), inner.read('open')]).toEqual(['a', 'a']);
  });
});
