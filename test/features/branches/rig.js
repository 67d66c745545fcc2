// A session in a clone of a bare repository, and a colleague who pushes there too.
import fs from 'node:fs';
import path from 'node:path';
import { startSession, until } from '../../support/engine.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

export function commit(folder, files, message = 'Change') {
  git(writeFiles(folder, files), 'add', '-f', '--', ...Object.keys(files));
  git(folder, 'commit', '-q', '-m', message);
}

export function addRemote(root, name = 'origin') {
  const bare = scratchFolder({}, `${name}.git`);
  git(bare, 'init', '-q', '--bare', '-b', 'main');
  git(root, 'remote', 'add', name, bare);
  git(root, 'push', '-q', ...(name === 'origin' ? ['-u'] : []), name, 'main');
  return bare;
}

export function writeHook(root, name, script, folder = '.git/hooks') {
  fs.mkdirSync(path.join(root, folder), { recursive: true });
  fs.writeFileSync(path.join(root, folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

export async function startClone(script = () => ({ text: 'Done.' }), options = {}) {
  const root = scratchRepository({ 'a.txt': 'one\n', '.gitignore': '*.local\n' });
  const bare = addRemote(root);
  const session = await startSession(script, { root, ...options });
  return Object.assign(session, {
    bare,
    git: (...args) => git(root, ...args).trim(),
    read: (name) => fs.readFileSync(path.join(root, name), 'utf8'),
    /** Resolves to the Problem with which a command fails. */
    refusal: (name, input) =>
      session.call(name, input).then(
        (result) => Promise.reject(new Error(`${name} did not fail: ${JSON.stringify(result)}`)),
        ({ code, message }) => ({ code, message }),
      ),
    question: () => until(async () => (await session.call('branch.operation'))?.question),
    colleaguePushes(files, branch = 'main') {
      const folder = scratchFolder();
      git(folder, 'clone', '-q', bare, '.');
      commit(folder, files);
      git(folder, 'push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
    },
  });
}
