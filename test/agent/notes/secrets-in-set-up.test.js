import { expect, test } from 'vitest';
import { done, setUp } from '../../extensions/rig.js';

test('a secret that an instruction file or a command repeats is hidden, as it is when that file is read', async () => {
  const secret = 'abcdefghijklmnop1234';
  const files = {
    '.env': `TOKEN=${secret}`,
    'AGENTS.md': 'Set up as @docs/api.md says.',
    'docs/api.md': `Log in with ${secret}`,
    '.claude/commands/ship.md': `Deploy with ${secret}`,
  };
  const session = await setUp([done, done], { files, trust: true });
  await session.turn('/ship');
  await session.turn('Again');
  expect(session.sent().match(/\w+ with \[secret hidden by Sightline\]/g)).toHaveLength(2);
  expect(JSON.stringify(session.events)).not.toContain(secret);
});
