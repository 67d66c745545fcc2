import path from 'node:path';
import { expect } from 'vitest';
import { git, scratchRepository } from '../../support/scratch.js';
import { testRig } from '../../workspace/shell/rig.js';

/** Has deny rules match `count` files, a multiple of seven, that lie among others. */
export async function denyingFiles(count) {
  const names = Array.from({ length: count }, (_, n) => `db/${n % 7} x/${n}.sql`);
  const big = testRig(
    scratchRepository({ ...Object.fromEntries(names.map((name) => [name, 'rows'])), 'db/0 x/a.md': 'a' }),
  );
  const files = names.map((name) => path.join(big.root, name));
  const rights = { denied: { read: files.slice(0, -50), write: files.slice(-50) } };
  const command = `umount 'db/0 x/0.sql'; cat 'db/0 x/0.sql'; echo > '${names.at(-1)}'; echo b > 'db/0 x/a.md'; git commit -qam B`;
  const { output, exitCode } = await big.run(command, { level: 'git', rights });
  expect(output).toMatch(/0\.sql': Permission denied.*9\.sql: Read-only.*rules close these files/s);
  expect([exitCode, git(big.root, 'show', '--format=', '--name-only').trim()]).toEqual([0, 'db/0 x/a.md']);
}
