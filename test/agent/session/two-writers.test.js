// Other writers of a file: another Sightline, and the user.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { SavedMeanwhile, writeSafely } from '../../../src/workspace/edits/safe-write.ts';
import { call, startSession } from '../../support/engine.js';
import { scratchFolder } from '../../support/scratch.js';

test('two engines that edit different lines of one file both get every edit in', async () => {
  const names = (side) => Array.from({ length: 8 }, (_, n) => `${side}${n}`);
  const text = (state) => [...names('a'), ...names('b')].map((name) => `${name} = ${state}\n`).join('');
  const [root, home] = [scratchFolder({ f: text('old') }), scratchFolder({}, 'data')];
  const edit = (name) => call('edit', { path: 'f', old_string: `${name} = old`, new_string: `${name} = new` });
  const script = (side) => [...names(side).map(edit), { text: 'Done.' }];
  const both = [await startSession(script('a'), { root, home }), await startSession(script('b'), { root, home })];
  await Promise.all(both.map((session) => session.turn('Go')));
  expect(both.flatMap((session) => session.of('tool.finished')).filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(fs.readFileSync(path.join(root, 'f'), 'utf8')).toBe(text('new'));
});

test.each([
  ['a plain file', 'old'],
  ['a file with a hard link', 'old', (file) => fs.linkSync(file, `${file}.link`)],
  ['a new file', undefined],
])("the user's save of %s, made while the new bytes are being written, is kept", async (_kind, old, setUp) => {
  const file = path.join(scratchFolder(old && { f: old }), 'f');
  setUp?.(file);
  const { writeFile } = fs.promises;
  vi.spyOn(fs.promises, 'writeFile').mockImplementationOnce((...args) => {
    fs.writeFileSync(file, 'mine');
    return writeFile(...args);
  });
  const writing = writeSafely(file, old && Buffer.from(old), Buffer.from('new'), scratchFolder());
  await expect(writing).rejects.toThrow(SavedMeanwhile);
  expect(fs.readFileSync(file, 'utf8')).toBe('mine');
  expect(fs.readdirSync(path.dirname(file)).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});
