import { expect, test } from 'vitest';
import { keysOf, menus } from '../../src/protocol/menus.ts';

test.each([
  ['macOS', true, 'Cmd'],
  ['other systems', false, 'Ctrl'],
])('no two commands share a shortcut on %s', (_system, isMac, modifier) => {
  const chords = Object.values(menus)
    .flat(2)
    .flatMap((entry) => [entry, entry.unlisted ?? {}])
    .flatMap((entry) => keysOf(entry, isMac)?.replace('CmdOrCtrl', modifier).split('+').sort().join('+') ?? []);
  expect(chords.filter((chord, index) => chords.indexOf(chord) < index)).toEqual([]);
  expect(chords).toContain(`${modifier}+K`);
});
