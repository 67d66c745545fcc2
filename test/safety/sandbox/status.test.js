import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../../src/platform/shell-programs.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { testRig } from '../../workspace/shell/rig.js';

// A PATH of the test's own, from which bubblewrap can be taken away or on which it can be broken.
const programs = scratchFolder({}, 'bin');
const realBwrap = findProgram('bwrap');
for (const name of ['bash', 'sh', 'socat', 'touch', 'which', 'env', 'sleep', 'unshare']) {
  fs.symlinkSync(findProgram(name), path.join(programs, name));
}
Object.assign(process.env, { PATH: programs, SHELL: '/bin/false' });

function setBwrap(script) {
  const file = path.join(programs, 'bwrap');
  if (script) fs.writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  else fs.rmSync(file, { force: true });
}
const probedRig = () => testRig(scratchFolder(), scratchFolder(), { probe: true });
const broken = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';

test('without bubblewrap, the status says how to install it, and an approved command still runs', async () => {
  setBwrap(undefined);
  const rig = probedRig();
  const problem = expect.stringContaining('apt install bubblewrap socat');
  expect(await rig.sandbox.status()).toEqual({ available: false, problem });
  expect((await rig.run('echo ran')).output).toBe('ran\n[exit 0]');
});

test('a bubblewrap that fails is quoted, with the usual cure', async () => {
  setBwrap(broken);
  const { problem } = await probedRig().sandbox.status();
  expect(problem).toMatch(/setting up uid map: Permission denied.*apparmor_restrict_unprivileged_userns/s);
});

test('a failure that has nothing to do with namespaces gets no advice about them', async () => {
  setBwrap('echo "bwrap: Exceeded maximum number of arguments 9000" >&2; exit 1');
  expect((await probedRig().sandbox.status()).problem).toMatch(/number of arguments 9000$/);
});

test('an old bubblewrap, with no layers and no way to refuse user namespaces, is as tight', async () => {
  writeFiles(os.homedir(), { '.cache/tool/old': 'old' });
  setBwrap(`case "$*" in --help) exit ;; *overlay* | *disable-userns*) exit 1 ;; esac; exec ${realBwrap} "$@"`);
  const { output } = await probedRig().run(
    'unshare -U touch nested; echo new > ~/.cache/tool/old; touch /tmp/a && echo works',
  );
  expect(output).toMatch(/^unshare: .*not permitted\n.*Read-only file system\nworks\n/);
});

test('a sandbox that breaks later runs nothing, and works again once mended', async () => {
  const working = `exec ${realBwrap} "$@"`;
  setBwrap(working);
  const rig = probedRig();
  expect(await rig.sandbox.status()).toEqual({ available: true });
  setBwrap(broken);
  // A new secret file calls for a new host.
  fs.writeFileSync(path.join(rig.root, '.env'), '');
  await expect(rig.run('touch ran')).rejects.toThrow(/did not run.*setting up uid map/s);
  expect([rig.exists('ran'), rig.events.at(-1).type]).toEqual([false, 'notice']);
  setBwrap(working);
  expect((await rig.run('touch ran')).exitCode).toBe(0);
});
