import { expect, test } from 'vitest';
import { layered, mergeFiles } from '../../src/settings/project-settings.ts';

test("a project's value replaces the user's, and leaves the others of its group in force", () => {
  const user = { mode: 'ask', budget: { cost: 2, steps: 50 }, compaction: { share: 0.5 } };
  expect(layered(user, { mode: 'plan', budget: { steps: 9 }, compaction: { cap: 5000 } })).toEqual({
    mode: 'plan',
    budget: { cost: 2, steps: 9 },
    compaction: { share: 0.5, cap: 5000 },
  });
});

test("a project's `mcp` and `tasks` leave the user's other values in force", () => {
  const user = { mcp: { waitSeconds: 20, listedTokens: 100 }, tasks: { running: 1 } };
  expect(layered(user, { mcp: { listedTokens: 9000 }, tasks: {} })).toEqual({
    mcp: { waitSeconds: 20, listedTokens: 9000 },
    tasks: { running: 1 },
  });
});

test("a subfolder's file leaves the other values of its repository's groups in force", () => {
  const files = [
    { folder: '/repo', settings: { mcp: { waitSeconds: 20 }, budget: { cost: 2, steps: 50 } } },
    { folder: '/repo/app', settings: { mcp: { listedTokens: 9000 }, budget: { steps: 9 } } },
  ];
  expect(mergeFiles(files, '/repo/app')).toEqual({
    mcp: { waitSeconds: 20, listedTokens: 9000 },
    budget: { cost: 2, steps: 9 },
  });
});
