import fs from 'node:fs';
import { expect, test } from 'vitest';
import { judge } from '../../../src/safety/policy/policy.ts';
import { git, scratchFolder, scratchRepository } from '../../support/scratch.js';

const root = scratchRepository({ 'AGENTS.md': '', 'src/app.js': '', 'packages/a/index.js': '', '.env': 'A=1' });
git(root, 'branch', 'src');
const situation = {
  mode: 'auto',
  root,
  home: process.env.SIGHTLINE_HOME,
  scratch: scratchFolder(),
  rules: { allow: [], ask: [], deny: [] },
  sandboxed: true,
};

const commands = fs
  .readFileSync(new URL('everyday-commands.txt', import.meta.url), 'utf8')
  .trim()
  .split(/\n(?! )/)
  .filter((text) => !text.startsWith('#'))
  .map((text) => text.replaceAll('\n ', '\n'));

test.each(commands)('auto mode runs %s', async (command) => {
  const { verdict, why, request } = await judge({ type: 'shell', command }, situation);
  expect(why ?? request?.why ?? verdict).toBe('allow');
});
