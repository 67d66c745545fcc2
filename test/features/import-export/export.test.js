import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { sightline } from '../../support/command.js';
import { call, startSession } from '../../support/engine.js';
import { cleanEnvironment } from '../../support/scratch.js';
import { delegate } from '../../support/team.js';
import { saved } from './importing.js';

test('a session leaves as readable Markdown or as its events, with its sub-agents', async () => {
  const write = (path) => call('write', { intent: `Writing ${path}.`, path, content: '```\nhello\n' });
  const script = [
    write('a.md'),
    write('b.md'),
    delegate('Check b.md'),
    { text: 'Fine:\n```\nopen' },
    { text: 'Done.' },
  ];
  const session = await startSession(script, { mode: 'ask' });
  await session.send('Write a note.');
  await session.decide({ verdict: 'reject', reason: 'Call it b.md' });
  await session.decide({ verdict: 'allow' });
  await session.idle();
  const run = (...args) =>
    sightline(['export', ...args], { cwd: session.root, env: cleanEnvironment({ SIGHTLINE_HOME: session.home }) });
  const [markdown, events, unknown] = await Promise.all([run(), run(session.id, '--format', 'jsonl'), run('nope')]);

  for (const piece of [
    'Writing b.md.',
    '- write `b.md` →',
    '> Call it b.md',
    '  ````diff',
    '  +hello',
    '(#sub-agent-1)',
  ]) {
    expect(markdown.stdout).toContain(piece);
  }
  const headings = fromMarkdown(markdown.stdout).children.filter(({ type }) => type === 'heading');
  expect(headings.map(({ children }) => children[0].value)).toEqual([
    'Write a note.',
    'You',
    'Answer',
    'Sub-agent 1',
    'Brief',
    'Answer',
  ]);
  expect(events.events().filter(({ sessionId }) => sessionId === session.id)).toEqual(session.events);
  expect(new Set(events.events().map(({ sessionId }) => sessionId)).size).toBe(2);
  expect([unknown.code, unknown.stdout]).toEqual([2, '']);

  const back = await sightline(['import', saved(events.stdout)], { cwd: session.root, env: cleanEnvironment() });
  expect(back.stdout).toContain('Imported 1 message, 3 calls and 1 sub-agent from a Sightline export.');
});
