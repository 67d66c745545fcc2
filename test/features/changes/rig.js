// A real session whose model does what a test tells it to.
import fs from 'node:fs';
import path from 'node:path';
import { call, startSession } from '../../support/engine.js';

export const session = { type: 'session' };
export const uncommitted = { type: 'uncommitted' };
export const branch = { type: 'branch' };
export const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');

export const changedLines = ({ hunks }) => hunks.flatMap((hunk) => hunk.lines).filter((line) => /^[-+]/.test(line));

export const shell = (command, rest) => [call('shell', { command, ...rest })];
export const write = (file, content) => [call('read', { path: file }), call('write', { path: file, content })];
export const edit = (file, from, to) => [
  call('read', { path: file }),
  call('edit', { path: file, old_string: from, new_string: to }),
];

/** Every file and link under a folder, with its mode and bytes. */
export function treeOf(root, folder = '') {
  const entries = fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    const file = path.join(root, name);
    if (entry.isDirectory()) return Object.entries(treeOf(root, name));
    if (entry.isSymbolicLink()) return [[name, `-> ${fs.readlinkSync(file)}`]];
    return [[name, `${fs.statSync(file).mode.toString(8)} ${fs.readFileSync(file, 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}

export function equip(s) {
  return Object.assign(s, {
    /** Runs a turn of these steps, and resolves to the number of its message. */
    async does(...steps) {
      s.server.add(...steps.flat(), { text: 'Done.' });
      await s.turn(`Request ${s.of('user.message').length + 1}`);
      return s.of('user.message').at(-1).seq;
    },
    text: (name) => fs.readFileSync(s.file(name), 'utf8'),
    save: (name, from, to) => fs.writeFileSync(s.file(name), s.text(name).replace(from, to)),
    changes: (scope = session) => s.call('changes.read', { scope }),
    revert: (input) => s.call('changes.revert', { scope: session, confirmed: true, ...input }),
    keep: (input) => s.call('changes.keep', { scope: session, kept: true, ...input }),
    commit: (input) => s.call('changes.commit', { scope: session, message: 'Change', ...input }),
    changed: () => s.of('files.changed').map(({ files }) => files.map((file) => file.path).sort()),
  });
}

export const start = async (options) => equip(await startSession([], options));
