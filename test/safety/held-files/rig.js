// The guard with the test's own writes in the place of a command's. That needs no sandbox, and can also play the user.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { listHeld } from '../../../src/safety/held-files/accept-or-restore.ts';
import { guardCommand, noteKnownCommits } from '../../../src/safety/held-files/guard.ts';
import { holdOf } from '../../../src/safety/held-files/hold.ts';
import { SeenFiles } from '../../../src/safety/held-files/seen-files.ts';
import { git, scratchFolder, writeFiles } from '../../support/scratch.js';

export function guarded(root, home = scratchFolder({}, 'data')) {
  const sandbox = { busy: false };
  const command = { root, home, sessionId: root, mode: 'auto', sandbox, rules: { open: false, writable: [root] } };
  const notices = [];
  const file = (name) => path.join(root, name);
  onTestFinished(() => holdOf({ root, home }).close());
  return {
    root,
    home,
    sandbox,
    notices,
    file,
    git: (...args) => git(root, ...args),
    write: (files) => writeFiles(root, files),
    remove: (name) => fs.rmSync(file(name), { recursive: true }),
    commit(files) {
      writeFiles(root, files);
      git(root, 'add', '-A');
      git(root, 'commit', '-qm', 'Change');
    },
    beginTurn: () => noteKnownCommits({ root, home }, root),
    /** Resolves to the notes for the model. */
    async during(work, options) {
      const end = await guardCommand({ ...command, warn: (text) => notices.push(text), ...options });
      await work();
      return end();
    },
    list: () => listHeld(home, [root]),
    held: async () => (await listHeld(home, [root])).map(({ diff }) => diff.path),
    tokens: async () => (await listHeld(home, [root])).map(({ token }) => token),
    loaded: (name) => new SeenFiles(home).text(file(name)),
    onDisk: (name) => (fs.existsSync(file(name)) ? fs.readFileSync(file(name), 'utf8') : undefined),
  };
}
