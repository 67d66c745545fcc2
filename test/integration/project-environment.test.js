// The real direnv and mise, loaded inside the sandbox.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';
import { testRig } from '../workspace/shell/rig.js';

test('direnv is loaded once the user has allowed it, and what it runs stays in the sandbox', async () => {
  const marker = path.join(scratchFolder(), 'escaped');
  const root = scratchRepository({
    '.envrc': 'export STAGE=dev\nPATH_add bin\n. ./more.sh\n',
    'more.sh': '',
    'app/a': '',
  });
  const rig = testRig(root);
  expect((await rig.run('echo "[$STAGE]"')).output).toMatch(/direnv settings were not loaded.*\n\[\]\n/);

  execFileSync('direnv', ['allow'], { cwd: root });
  await rig.run(`echo 'touch ${marker}; export MORE=more' > more.sh`);
  const { output } = await rig.run('echo $STAGE $MORE "[$BASH_ENV]"; echo $PATH | cut -d: -f2', { directory: 'app' });
  expect(output).toBe(`dev more []\n${root}/bin\n[exit 0]`);
  expect((await rig.run('echo "[$STAGE]"', { level: 'open' })).output).toBe('[]\n[exit 0]');
  expect(fs.existsSync(marker)).toBe(false);
});

test('mise is loaded once the user has trusted it', async () => {
  const root = writeFiles(scratchRepository({}), { 'mise.toml': '[env]\nSTAGE = "{{ 1 + 1 }}"\n' });
  const rig = testRig(root);
  expect((await rig.run('echo "[$STAGE]"')).output).toMatch(/mise settings were not loaded.*\n\[\]\n/);
  execFileSync('mise', ['trust'], { cwd: root, stdio: 'pipe' });
  expect((await rig.run('echo $STAGE')).output).toBe('2\n[exit 0]');
});
