import fs from 'node:fs';
import { expect, test } from 'vitest';
import { guarded } from '../../safety/held-files/rig.js';
import { call, startSession } from '../../support/engine.js';
import { writeFiles } from '../../support/scratch.js';

const ok = () => ({ text: 'Ok.' });
const asked = async (session, text) => {
  await session.turn(text);
  return session.of('user.message').at(-1).expansion;
};

test('/init has the agent write AGENTS.md, which asks first and can be reverted', async () => {
  const write = call('write', { path: 'AGENTS.md', content: 'Run make.\n' });
  const session = await startSession([write, ok], { files: { '.cursorrules': 'Use tabs.' } });
  await session.send('/init in French');
  await session.decide({ verdict: 'allow' });
  await session.idle();
  const sent = session.lastSent('user').join('\n');
  expect(sent).toMatch(/Write AGENTS\.md.*- \.cursorrules, which Sightline stops reading.*The user adds: in French/s);
  expect(session.of('user.message')).toMatchObject([{ text: '/init in French' }]);
  expect(session.of('user.message')[0].mentions).toBeUndefined();
  expect(
    session
      .of('notice')
      .map(({ text }) => text)
      .join(),
  ).not.toContain('/init');
  expect(fs.readFileSync(session.file('AGENTS.md'), 'utf8')).toBe('Run make.\n');
  await session.call('changes.revert', { scope: { type: 'session' } });
  expect(fs.existsSync(session.file('AGENTS.md'))).toBe(false);
});

test('/init improves the file that is there, plans in plan mode, and gives way to the user’s own', async () => {
  const session = await startSession(ok, { files: { 'CLAUDE.md': 'Use tabs.' }, mode: 'plan' });
  expect(await asked(session, '/init')).toMatch(/Improve CLAUDE\.md.*never by writing it anew.*Plan mode is on/s);
  writeFiles(session.root, { 'AGENTS.md': 'Run make.' });
  expect(await asked(session, '/INIT')).toMatch(/Improve AGENTS\.md.*- CLAUDE\.md, which is read as well/s);
  writeFiles(session.home, { 'commands/init.md': 'My own way.' });
  expect(await asked(session, '/init')).toContain('My own way.');
});

test('/init waits until a held AGENTS.md has been reviewed', async () => {
  const session = await startSession(ok, { files: { 'AGENTS.md': 'Run make.' } });
  const project = guarded(session.root, session.home);
  await project.during(() => project.write({ 'AGENTS.md': 'Planted.' }));
  expect((await session.turn('/init')).problem.message).toContain('AGENTS.md has changed, and is held');
  expect(session.server.steps).toEqual([]);
});
