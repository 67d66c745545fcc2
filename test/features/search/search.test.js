import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forgetDeletedSessions } from '../../../src/features/search/search-worker.ts';
import { call, startSession, until } from '../../support/engine.js';
import { scratchFolder } from '../../support/scratch.js';
import { delegate, team } from '../../support/team.js';
import { jsonLines, longClaudeLog } from '../import-export/logs.js';

/** The answer once the index is complete. */
const ask = (session, name, input) =>
  until(async () => {
    const found = await session.call(name, input);
    return found.indexed === 1 && found;
  });
const search = (session, query) => ask(session, 'search.everything', { query });
const find = (session, query, sessionId = session.id) => ask(session, 'search.session', { query, sessionId });
const kindsOf = async (session, query) => (await search(session, query)).hits.map(({ kind }) => kind);
const indexOf = (session) => path.join(session.home, 'search.db');

async function importLog(session, steps, output) {
  const folder = scratchFolder({ 'log.jsonl': jsonLines([...longClaudeLog(steps, output)]) });
  const [{ sessionId }] = await session.call('import.run', { paths: [path.join(folder, 'log.jsonl')] });
  return sessionId;
}

test('finds each kind of text, in sub-agents and archived sessions too, and points at its event', async () => {
  const script = team({
    'Count the herons': [{ text: '# Count\n\nThere are **nine** `egrets`.\n\nNo more.' }],
    'Survey the marsh': [
      call('read', { intent: 'Opening the logbook', path: 'birds/waders.txt' }),
      call('write', { path: 'out.txt', content: 'x' }, { text: 'Noting the tally.' }),
      delegate('Count the herons'),
      { text: 'The marsh is thriving.' },
    ],
  });
  const session = await startSession(script, { files: { 'birds/waders.txt': 'curlew\n' }, mode: 'ask' });
  await session.send('Survey the marsh');
  await session.decide({ verdict: 'reject', reason: 'Leave the bittern alone' });
  await session.idle();
  await session.call('session.rename', { title: 'Wetland census' });
  await session.call('session.archive', { archived: true });

  const expected = {
    'survey marsh': ['message', 'user.message'],
    thriving: ['answer', 'model.replied'],
    tally: ['narration', 'model.replied'],
    logbook: ['call', 'tool.called'],
    curlew: ['output', 'tool.finished'],
    bittern: ['decision', 'approval.resolved'],
  };
  for (const [query, [kind, type]] of Object.entries(expected)) {
    const { hits } = await search(session, query);
    expect(hits, query).toMatchObject([{ kind, session: { id: session.id, archived: true } }]);
    expect(session.events.find(({ seq }) => seq === hits[0].seq).type).toBe(type);
  }
  expect(await kindsOf(session, 'birds/waders')).toContain('call');
  expect((await search(session, '"nine egrets"')).hits[0]).toMatchObject({
    snippet: 'There are nine egrets.',
    session: { subAgent: true },
  });
  expect((await search(session, 'CENSUS wet')).sessions).toMatchObject([{ id: session.id }]);
  expect((await search(session, '')).sessions).toEqual([]);
});

test('a query is only ever text', async () => {
  const said =
    'Call foo.bar() with --force AND x*y, say("hi") or 100%_done. 重试逻辑 parseHttpHeader Éclair 🎉\0end\nof line';
  const session = await startSession([{ text: 'Ok.' }]);
  await session.turn(said);
  const found = ['foo.bar()', '--force', 'AND', 'x*y', '*', '("hi")', '"', '%_', '重试', '逻', 'httphead', 'éCLAIR'];
  for (const query of [...found, 'e\u0301clair', '🎉', 'x', 'line call', '"end of line"', '“with --force”'])
    expect(await kindsOf(session, query), query).toEqual(['message']);
  for (const query of [
    'foo*',
    'foo OR zebra',
    '-foo',
    'f.o',
    'NEAR(foo)',
    'text:foo',
    '"line call"',
    '试重',
    'z',
    '\\',
  ])
    expect(await kindsOf(session, query), query).toEqual([]);

  const characters = [...said.replace('\0', ' ')];
  const slice = fc.tuple(fc.nat(characters.length - 1), fc.integer({ min: 1, max: 12 }));
  await fc.assert(
    fc.asyncProperty(slice, fc.string({ unit: 'binary' }), async ([start, length], noise) => {
      const query = characters.slice(start, start + length).join('');
      expect((await find(session, query)).matches.length > 0).toBe(query.trim() !== '');
      await search(session, noise);
    }),
    { numRuns: 40 },
  );
});

test('find lists every occurrence in order, as the session grows, is rewound and is brought back', async () => {
  const session = await startSession([{ text: 'One plum, two plums.' }, { text: 'A last Plum.' }]);
  await session.turn('Count.');
  expect((await find(session, 'plum')).matches).toMatchObject([
    { before: 'One ', after: ', two plums.' },
    { before: 'One plum, two ', after: 's.' },
  ]);
  await session.turn('Go on.');
  expect((await find(session, 'plum')).matches).toHaveLength(3);

  const { seq } = await session.call('rewind.apply', { seq: session.of('user.message')[1].seq, what: 'conversation' });
  expect((await find(session, 'plum')).matches).toHaveLength(2);
  expect(await kindsOf(session, 'last')).toEqual([]);
  await session.call('rewind.undo', { seq });
  expect(await kindsOf(session, 'last')).toEqual(['answer']);
});

test('this project comes first, however new the hits of another', async () => {
  const here = await startSession([{ text: 'Ok.' }]);
  await here.turn('A quince here');
  const there = await startSession([{ text: 'Ok.' }], { home: here.home });
  await there.turn('A quince there');
  const projects = async (session) => (await search(session, 'quince')).hits.map((hit) => hit.session.project);
  expect(await projects(here)).toEqual([here.root, there.root]);
  expect(await projects(there)).toEqual([there.root, here.root]);
});

test('an imported session is searched from its first call, and leaves nothing behind when it is deleted', async () => {
  const session = await startSession([{ text: 'Ok.' }]);
  await session.turn('Keep the medlar.');
  await search(session, '');
  const before = fs.statSync(indexOf(session)).size;
  const filler = 'some filler\n'.repeat(450);
  const sessionId = await importLog(session, 60, `ʘʬʭ ${filler} amidships ${filler} astern`);
  expect((await search(session, 'landmark0x')).hits).toMatchObject([{ kind: 'output', session: { id: sessionId } }]);
  expect(await kindsOf(session, 'astern')).toHaveLength(5);
  expect(await kindsOf(session, 'amidships')).toEqual([]);
  const { matches, more } = await find(session, 'filler', sessionId);
  expect([matches.length, more, matches.at(-1).after]).toEqual([5000, true, '\n astern']);
  expect(fs.readFileSync(indexOf(session)).includes('ʘʬʭ')).toBe(true);

  await session.call('session.delete', { sessionId });
  await forgetDeletedSessions(session.home);
  const left = fs.readFileSync(indexOf(session));
  expect(['landmark', 'ʬʭ'].filter((text) => left.includes(text))).toEqual([]);
  expect(left.length).toBeLessThanOrEqual(before + 8192);
  expect(await kindsOf(session, 'medlar')).toEqual(['message']);
});

test('an index that is deleted or damaged is made again, and one that cannot be made is reported', async () => {
  const session = await startSession([{ text: 'Ok.' }]);
  await session.turn('Find the damson.');
  const file = indexOf(session);
  const harms = [
    () => {},
    () => fs.rmSync(file),
    () => fs.writeFileSync(file, 'not a database, but long enough to be taken for one'.repeat(20)),
    () => fs.truncateSync(file, 8192),
    () => fs.writeFileSync(file, fs.readFileSync(file).fill(0xab, 12_288)),
  ];
  for (const harm of harms) {
    harm();
    expect(await kindsOf(session, 'damson')).toEqual(['message']);
  }
  fs.rmSync(file);
  fs.mkdirSync(file);
  await expect(session.call('search.everything', { query: 'damson' })).rejects.toMatchObject({
    code: 'search.unavailable',
    message: expect.stringContaining(file),
  });
});
