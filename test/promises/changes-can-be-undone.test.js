import fc from 'fast-check';
import { expect, test } from 'vitest';
import { carryOver } from '../../src/workspace/checkpoints/merge.ts';
import { equip, lines, shell, treeOf, write } from '../features/changes/rig.js';
import { openSession } from '../support/engine.js';
import { runs } from '../support/length.js';

const files = { a: lines(12), b: 'x\r\ny', 'd/c': Buffer.from([0, 255, 10]), 'd/e f': '' };
const name = fc.constantFrom('a', 'b', 'd', 'd/c', 'd/e f', 'a/inner', 'new');
const text = fc.array(fc.constantFrom('x', 'é', '\n', '\r\n', 'line 3\n')).map((pieces) => pieces.join(''));
const command = fc
  .tuple(name, name, fc.nat(7))
  .map(([one, two, kind]) =>
    shell(
      [
        `rm -rf '${one}'`,
        `mv '${one}' '${two}'`,
        `printf 'more\\r\\n' >> '${one}'`,
        `test -f '${one}' && chmod 700 '${one}'`,
        `rm -rf '${one}'; ln -s '${two}' '${one}'`,
        `rm -rf '${one}'; mkdir -p '${one}'; echo in > '${one}/inner'`,
        `rm -rf '${one}'; printf '\\0\\377' > '${one}'`,
        `sed -i s/line/LINE/ '${one}'`,
      ][kind],
    ),
  );
const step = fc.oneof(
  command,
  command,
  fc.tuple(name, text).map(([file, content]) => write(file, content)),
);
const turns = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 3 });

test('any turns of edits and commands can be undone to the exact bytes, and redone', { timeout: 180_000 }, async () => {
  const property = fc.asyncProperty(turns, async (script) => {
    const s = equip(await openSession([], { files, attended: false }));
    try {
      const points = [];
      for (const steps of script) points.push({ tree: treeOf(s.root), seq: await s.does(...steps) });
      const undos = [];
      for (const { tree, seq } of points.toReversed()) {
        undos.push({
          tree: treeOf(s.root),
          ...(await s.call('rewind.apply', { seq, what: 'files', confirmed: true })),
        });
        expect(treeOf(s.root)).toEqual(tree);
      }
      for (const { tree, seq } of undos.toReversed()) {
        await s.call('rewind.undo', { seq });
        expect(treeOf(s.root)).toEqual(tree);
      }
      await s.revert();
      expect(treeOf(s.root)).toEqual(points[0].tree);
    } finally {
      await s.close();
    }
  });
  await fc.assert(property, { numRuns: runs(3, 8), endOnFailure: true });
});

test("undoing the agent's lines keeps every line of the user's", () => {
  const owners = fc.array(fc.constantFrom('nobody', 'agent', 'user'), { maxLength: 30 });
  const property = fc.property(owners, (list) => {
    const editedBy = (...editors) => ({
      mode: 0o100644,
      bytes: Buffer.from(
        list.map((owner, n) => (editors.includes(owner) ? `${owner} ${n}\n+${n}\n` : `${n}\n`)).join(''),
      ),
    });
    const undone = carryOver(editedBy('agent'), editedBy(), editedBy('agent', 'user'));
    expect(undone).toEqual({ content: editedBy('user'), conflict: false });
  });
  fc.assert(property);
});
