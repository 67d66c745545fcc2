import { expect, test } from 'vitest';
import { done, hooks, setUp } from '../../extensions/rig.js';
import { call } from '../../support/engine.js';
import { wholeText } from '../../support/long-session.js';
import { delegate, team } from '../../support/team.js';

test("a mention in a sub-agent's brief reads nothing unannounced, or past the user's hooks", async () => {
  const script = team({
    Start: [delegate('Job A\nLook at @pay.txt'), done],
    'Job A': [call('read', { path: 'pay.txt' }), done],
  });
  const files = { 'pay.txt': 'Salary list', '.claude/settings.json': hooks(['PreToolUse', 'Read', 'exit 2']) };
  const session = await setUp(script, { files, trust: true });
  await session.turn('Start');
  expect(session.server.steps).toHaveLength(4);
  expect(session.server.steps.map(wholeText).join('\n')).not.toContain('Salary list');
});
