import { expect, test } from 'vitest';
import { layered } from '../../src/settings/project-settings.ts';

test("a project's value replaces the user's, and leaves the others of its group in force", () => {
  const user = { mode: 'ask', budget: { cost: 2, steps: 50 }, compaction: { share: 0.5 } };
  expect(layered(user, { mode: 'plan', budget: { steps: 9 }, compaction: { cap: 5000 } })).toEqual({
    mode: 'plan',
    budget: { cost: 2, steps: 9 },
    compaction: { share: 0.5, cap: 5000 },
  });
});
