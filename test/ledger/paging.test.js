import path from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SessionLog } from '../../src/agent/session/session-log.ts';
import { Conversation } from '../../src/context/conversation.ts';
import { readPage } from '../../src/features/sessions/read-page.ts';
import { Ledger } from '../../src/ledger/ledger.ts';
import { emptySessionState, foldSessionState } from '../../src/protocol/views/session-state.ts';
import { foldTranscript } from '../../src/protocol/views/transcript.ts';
import { foldPage, pageSize, trimmed } from '../../src/protocol/views/transcript-pages.ts';
import { rowsAt } from '../../src/protocol/views/transcript-rows.ts';
import { call, startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder } from '../support/scratch.js';
import { storeSession } from '../support/stored-session.js';

function stored(calls) {
  const home = scratchFolder({}, 'data');
  storeSession({ home, root: '/project', id: 's', calls });
  const ledger = new Ledger(home);
  return { home, ledger, log: new SessionLog(ledger, '/project', 's') };
}

/** The live branch by its definition, to hold the paged reading against. */
function branchOf(events) {
  const branch = [];
  for (let event = events.at(-1); event; event = events[(event.to ?? event.seq - 1) - 1]) branch.push(event);
  return branch.reverse();
}

const seqs = (events) => events.map(({ seq }) => seq);

longTest('after any rewinds, pages in either direction add up to the live branch, and to the same rows', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(), { maxLength: 4 }), (points) => {
      const { ledger, log } = stored(300);
      const ends = seqs(ledger.events('s').filter(({ type }) => type === 'turn.ended'));
      for (const point of points) {
        log.append({ type: 'session.rewound', to: ends[point % ends.length] });
        log.append({ type: 'user.message', inputId: 'i', text: `After ${point}`, interjected: false });
        ends.push(log.state.seq);
      }
      const branch = branchOf(ledger.events('s'));

      let page = readPage(log, {});
      let transcript = foldPage(page);
      while (page.earlier) {
        expect(page.events.length).toBeLessThan(pageSize.events + 20);
        page = readPage(log, { before: page.events[0].seq });
        transcript = foldPage(page, transcript.events);
      }
      expect(transcript.rows).toEqual(foldPage({ events: branch, reversals: [] }).rows);

      const forwards = [];
      for (page = { later: true }; page.later; forwards.push(...page.events)) {
        page = readPage(log, { after: forwards.at(-1)?.seq ?? 0 });
      }
      expect(seqs(forwards)).toEqual(seqs(branch));

      const conversation = new Conversation();
      for (const event of branch) conversation.add(event);
      expect(log.conversation.entries).toEqual(conversation.entries);
      ledger.close();
    }),
    { numRuns: 12 },
  );
});

test('a page knows who spoke before it, so a change of model at its start is marked', () => {
  const { log } = stored(150);
  log.append({ ...log.state.epoch, reason: 'model', model: 'other/model' });
  const page = readPage(log, {});
  expect(page.earlier).toBe(true);
  expect(foldPage(page).rows.at(-1)).toMatchObject({ kind: 'model', model: 'other/model' });
});

test('trimming keeps whole steps with their rows as they are, and what was dropped can be folded again', () => {
  const { ledger } = stored(100);
  const all = ledger.events('s');
  const whole = foldPage({ events: all, reversals: [] });
  const kept = trimmed(whole, 100, 200);
  expect(seqs(kept.events)).toEqual(seqs(all.slice(97, 201)));
  expect(kept.rows).toEqual(foldPage({ events: kept.events, reversals: [] }).rows);
  expect(whole.rows).toContain(kept.rows[0]);
  expect(foldTranscript(trimmed(whole, 0, 200), all.slice(201)).rows).toEqual(whole.rows);
});

test('an endless run of reads is many rows, which do not depend on where the loaded stretch begins', () => {
  const group = (step) => ({
    kind: 'narration',
    key: `${step}`,
    step,
    calls: [{ called: { tool: 'read' }, approvals: [] }],
  });
  const groups = Array.from({ length: 400 }, (_, index) => group(4 * index));
  const all = rowsAt(groups, 'actions');
  const late = rowsAt(groups.slice(205), 'actions').slice(1);
  expect(Math.max(...all.map((row) => row.groups.length))).toBeLessThan(25);
  expect(late).toEqual(all.slice(-late.length));
});

test('a conversation that is still loading takes in what is stored meanwhile, a rewind too', async () => {
  const { ledger, log } = stored(300);
  const loading = log.load();
  log.append({ type: 'session.rewound', to: 207 });
  log.append({ type: 'user.message', inputId: 'i', text: 'Meanwhile', interjected: false });
  const { entries } = await loading;
  expect(entries.at(-1).text).toBe('Meanwhile');
  expect(entries).toEqual(new SessionLog(ledger, '/project', 's').conversation.entries);
  expect(entries.filter(({ role }) => role === 'tool')).toHaveLength(50);
});

test.each([
  ['is current', 'SELECT 1'],
  ['is missing', 'DROP TABLE folds; DROP INDEX rare_events'],
  ['is of another version', `UPDATE folds SET version = 0, state = json_set(state, '$.title', 'Stale')`],
  ['is of events that are not there', `UPDATE folds SET state = json_set(state, '$.title', 'Stale', '$.seq', 9999)`],
])('a session opens the same when its cached state %s', (_name, change) => {
  const { home, ledger, log } = stored(100);
  log.append({ type: 'todos.updated', todos: [{ text: 'Since the cache', status: 'active' }] });
  const expected = ledger.events('s').reduce(foldSessionState, emptySessionState);
  ledger.close();
  new Database(path.join(home, 'ledger.db')).exec(change).close();
  const reopened = new Ledger(home);
  expect(new SessionLog(reopened, '/project', 's').state).toEqual(expected);
  expect(reopened.cachedState('s').title).toBe('100 calls');
});

test('the plan as it was approved outlasts a restart, and goes with a rewind to before it', async () => {
  const session = await startSession([call('propose_plan', { plan: 'The plan' }), { text: 'Done.' }], { mode: 'plan' });
  await session.send('Plan it');
  await session.decide({ verdict: 'allow', text: 'Edited' });
  await session.idle();
  await session.restart();
  expect((await session.call('summary.read')).plan).toBe('Edited');
  await session.call('rewind.apply', { seq: session.of('user.message')[0].seq, what: 'conversation' });
  expect((await session.call('summary.read')).plan).toBeUndefined();
});
