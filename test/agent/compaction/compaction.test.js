import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { limitsOf } from '../../../src/context/limits.ts';
import { call, startSession, until, wires } from '../../support/engine.js';
import { longTest, sample } from '../../support/length.js';
import { smallWindow, summaryText, talker, wholeText } from '../../support/long-session.js';

const good = { text: summaryText('Survey the code.') };
const ok = () => ({ text: 'Ok.' });
const summaryRequests = (session) => session.server.requests.filter((request) => request.purpose === 'summary');
const bigFiles = (count, lines = 150) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${n}.txt`, `Line of file ${n}, with padding.\n`.repeat(lines)]),
  );
const read = (n) => ({ name: 'read', args: { path: `${n}.txt` } });

test('the trigger is a share of the window, capped unless the window was given', () => {
  expect(limitsOf(200_000, false, {}).trigger).toBe(140_000);
  expect(limitsOf(1_000_000, false, {}).trigger).toBe(250_000);
  expect(limitsOf(1_000_000, true, {}).trigger).toBe(700_000);
  expect(limitsOf(1_000_000, true, { compaction: { cap: 50_000 } }).trigger).toBe(50_000);
});

test('a long result goes whole to a file, and the model can read the rest', async () => {
  const session = await startSession([call('shell', { command: 'seq 1 2500' })], smallWindow(good));
  const readMiddle = (request) =>
    call('read', { path: request.messages.at(-1).text.match(/\/\S+\/outputs\/\S+\w/)[0], offset: 1250, limit: 5 });
  session.server.add(readMiddle, ok);
  await session.turn('Count');
  const [shortened, middle] = session.lastSent('tool');
  expect(shortened).toMatch(/1\n2\n[\s\S]*2499\n2500/);
  expect(shortened).not.toContain('\n1252\n');
  expect(middle).toContain('1252');
});

test.each(sample(['chat'], wires))(
  'old output is pruned in one batch, with no summary, and recall gets it back, on %s',
  async (wire) => {
    const reads = Array.from({ length: 9 }, (_, n) => ({ reasoning: 'Next.', calls: [read(n)] }));
    const recallFirst = (request) =>
      call('recall', { event: Number(wholeText(request).match(/Recall event (\d+)/)[1]) });
    const script = [...reads, recallFirst, call('recall', { query: 'of FILE 1,' }), ok];
    const session = await startSession(script, { ...smallWindow(good), wire, files: bigFiles(9, 120) });
    await session.turn('Read them all');
    const results = session.of('tool.finished');
    expect(session.of('context.pruned').length).toBeGreaterThan(0);
    expect(session.of('context.pruned').length).toBeLessThan(3);
    expect(summaryRequests(session)).toEqual([]);
    expect(session.lastSent('tool')).toHaveLength(11);
    expect(results.at(-2).output).toContain(results[0].output);
    expect(results.at(-1).output).toContain(`[event ${results[1].seq}, read`);
  },
);

test.each(sample(['messages'], wires))(
  'steps go on while the summary is written from the cached prefix, on %s',
  async (wire) => {
    const written = Promise.withResolvers();
    const model = talker({ size: 1200, steps: 60 });
    let stepsMeanwhile = 0;
    const session = await startSession(
      async () => {
        if (session.of('context.compacted').length > 0) return ok();
        if (summaryRequests(session).length > 0 && ++stepsMeanwhile === 3) {
          written.resolve(good);
          await until(() => session.of('summary.revised').length > 0);
        }
        return { ...model(), reasoning: 'Hm.' };
      },
      { ...smallWindow(() => written.promise, 24_000), wire },
    );
    await session.turn('Survey everything');
    expect(stepsMeanwhile).toBe(3);
    expect(session.pushes.some(({ update }) => update?.live?.summarisingSince)).toBe(false);
    const { usage } = summaryRequests(session)[0];
    expect(usage.cacheRead / (usage.cacheRead + usage.input)).toBeGreaterThan(0.9);
    const sent = wholeText(session.server.steps.at(-1));
    expect(sent).toMatch(
      /Survey the code\.[\s\S]*latest request:\n<request>Survey everything<\/request>[\s\S]*More findings/,
    );
    expect(sent).not.toContain('Step 1.');
    const { revisions } = await session.call('summary.read');
    expect(await session.call('summary.replaced', { revision: revisions[0].number })).toContain('Agent: Step 1.');
  },
);

describe('a summariser that', () => {
  async function compactedWith(summary) {
    const session = await startSession([call('read', { intent: 'Reading the notes', path: '0.txt' }), ok, ok], {
      ...smallWindow(summary),
      files: bigFiles(1),
    });
    await session.turn('Start.');
    await session.call('session.compact', { focus: 'the parser' });
    return { session, revision: session.of('summary.revised')[0] };
  }

  test('leaves out the headings gets one correction', async () => {
    const replies = [{ text: 'It went fine.' }, good];
    const { session, revision } = await compactedWith(() => replies.shift());
    expect(revision).toMatchObject({ author: 'model', text: good.text, focus: 'the parser' });
    expect(summaryRequests(session).map((request) => request.messages.at(-1).text)).toEqual([
      expect.stringContaining('most room to: the parser'),
      expect.stringContaining('it lacks: Goal'),
    ]);
  });

  test('only calls tools runs none, and code writes the document', async () => {
    const { session, revision } = await compactedWith(call('shell', { command: 'touch ran' }));
    expect(summaryRequests(session)).toHaveLength(2);
    expect(revision.author).toBe('code');
    expect(revision.text).toMatch(
      /## Work status\n- Reading the notes \(read 0\.txt: 150 lines\)[\s\S]*## Relevant files\n- 0\.txt/,
    );
    expect(fs.existsSync(session.file('ran'))).toBe(false);
  });

  test('writes too much is cut to the bound, headings intact', async () => {
    const { revision } = await compactedWith({ text: summaryText('Work.', '\n- a/long/path.ts'.repeat(2000)) });
    expect(revision.text.length).toBeLessThan(4700);
    expect(revision.text.match(/^## /gm)).toHaveLength(5);
  });

  test('always fails leaves history intact until the window is full, and the turn still ends', async () => {
    const session = await startSession(talker({ steps: 30 }), smallWindow({ fault: { status: 403, message: 'No.' } }));
    expect(await session.turn('Survey')).toMatchObject({ outcome: 'completed' });
    expect(session.of('notice')).toMatchObject([{ text: expect.stringContaining('could not write the summary') }]);
    expect(new Set(session.of('summary.revised').map(({ author }) => author))).toEqual(new Set(['code']));
  });

  test('never answers does not stop an interrupt', async () => {
    const session = await startSession(
      talker({ steps: 30 }),
      smallWindow(() => new Promise(() => {})),
    );
    await session.send('Survey');
    await until(() => session.pushes.some(({ update }) => update?.live?.summarisingSince));
    await session.call('session.interrupt');
    expect(session.state.lastOutcome).toBe('interrupted');
  });
});

describe("the user's version of the summary", () => {
  test('replaces the one in the window, and is the base of the next', async () => {
    const session = await startSession(ok, smallWindow(good));
    await session.turn('Start.');
    await session.call('session.compact');
    await session.turn('Next.');
    await session.call('summary.edit', { text: summaryText('Fix only the parser.') });
    await session.turn('Go on.');
    expect(wholeText(session.server.steps.at(-1))).toContain('Fix only the parser.');
    expect(wholeText(session.server.steps.at(-1))).not.toContain('Survey the code.');
    expect(session.of('epoch.started').map(({ reason }) => reason)).toEqual(['start', 'compaction', 'summary']);
    await session.call('summary.update');
    expect(summaryRequests(session).at(-1).messages.at(-1).text).toMatch(
      /user has edited it[\s\S]*Fix only the parser/,
    );
  });

  test('reaches the model before any compaction, and keeps the cache', async () => {
    const session = await startSession(ok, smallWindow(good));
    await session.turn('Start.');
    await session.call('summary.update');
    await session.call('summary.edit', { text: 'Just my own notes' });
    await session.turn('Go on.');
    expect(wholeText(session.server.steps.at(-1))).toMatch(/Start\.[\s\S]*Just my own notes/);
    expect(session.of('epoch.started')).toHaveLength(1);
  });

  test('is not overwritten by a revision that was under way', async () => {
    const written = Promise.withResolvers();
    const session = await startSession(
      ok,
      smallWindow(() => written.promise),
    );
    await session.turn('Start.');
    const updating = session.call('summary.update');
    await until(() => summaryRequests(session).length === 1);
    await session.call('summary.edit', { text: 'Mine' });
    written.resolve(good);
    await updating;
    expect(await session.call('summary.read')).toMatchObject({ revisions: [{ text: 'Mine' }], updating: false });
  });
});

test('after a long turn the summary is brought up to date, with its cost, and nothing is compacted', async () => {
  const session = await startSession(talker({ size: 15, steps: 20 }), { wire: 'messages', server: { summary: good } });
  await session.turn('Survey');
  await until(() => session.of('summary.revised').length === 1);
  const { revisions } = await session.call('summary.read');
  const { updateCost } = await session.call('context.read');
  expect(revisions[0].cost).toBeGreaterThan(0);
  expect(updateCost).toBeGreaterThan(0);
  expect(session.of('context.compacted')).toEqual([]);
});

describe.each(wires)('when the provider on %s reports overflow', (wire) => {
  const hiddenWindow = { wire, server: { contextWindow: 12_000, summary: good }, expectRefusals: true };

  test('after parallel results jump past the window, the request shrinks until it fits', async () => {
    const session = await startSession([{ calls: [0, 1, 2, 3].map(read) }, ok], {
      ...hiddenWindow,
      files: bigFiles(4, 400),
    });
    expect(await session.turn('Read them')).toMatchObject({ outcome: 'completed' });
    expect(wholeText(session.server.steps.at(-1))).toContain('Read them');
  });

  longTest('in a long talk, it is summarised in pieces that fit', async () => {
    const session = await startSession(talker({ steps: 25 }), hiddenWindow);
    expect(await session.turn('Survey')).toMatchObject({ outcome: 'completed' });
    expect(summaryRequests(session).length).toBeGreaterThan(1);
    expect(session.of('summary.revised').map(({ author }) => author)).not.toContain('code');
  });

  test('and nothing is left to shrink, the turn stops and names what is too big', async () => {
    const session = await startSession(ok, { ...hiddenWindow, files: { 'AGENTS.md': 'A rule. '.repeat(7000) } });
    const { problem } = await session.turn('Hello');
    expect(problem.message).toMatch(/biggest parts are instruction files \(1\d,\d+ tokens\)/);
    expect(session.server.requests.length).toBeLessThan(4);
    fs.writeFileSync(session.file('AGENTS.md'), 'One rule.');
    expect(await session.turn('Hello again')).toMatchObject({ outcome: 'completed' });
  });
});

test('instructions over the trigger cause a notice, and no compaction at every step', async () => {
  const files = { 'AGENTS.md': 'A rule. '.repeat(4600) };
  const session = await startSession(talker({ size: 15 }), { ...smallWindow(good), files });
  expect(await session.turn('Survey')).toMatchObject({ outcome: 'completed' });
  expect(session.of('notice')).toMatchObject([{ text: expect.stringContaining('instruction files') }]);
  expect(summaryRequests(session)).toEqual([]);
});

test('a message that would fill the window is refused before it is stored', async () => {
  const session = await startSession([], smallWindow(good));
  await expect(session.send('word '.repeat(20_000))).rejects.toThrow('Save it as a file');
  expect(session.of('input.queued')).toEqual([]);
});

test.each(sample(['responses'], wires))(
  'the request of every step is rebuilt exactly, and each miss has its cause, on %s',
  async (wire) => {
    const model = talker({ steps: 12 });
    const session = await startSession(() => ({ ...model(), reasoning: 'Hm.' }), { ...smallWindow(good), wire });
    await session.turn('Survey');
    await session.restart();
    await session.turn('Again');
    const { parts, limits } = await session.call('context.read');
    const { steps } = await session.call('context.steps', { count: 1000 });
    for (const [index, { seq }] of steps.entries()) {
      const { body, verified } = await session.call('context.request', { seq });
      // The SDK sends `betas` as a header.
      expect({ body: { ...JSON.parse(body), betas: undefined }, verified }).toEqual({
        body: session.server.steps[index].body,
        verified: true,
      });
    }
    expect(new Set(steps.map(({ miss }) => miss))).toEqual(
      new Set(['The first request', undefined, 'The conversation was compacted']),
    );
    expect(limits).toEqual({ window: 16_000, trigger: 11_200 });
    expect(Object.values(parts).reduce((a, b) => a + b) / session.state.contextTokens).toBeCloseTo(1, 1);
  },
);
