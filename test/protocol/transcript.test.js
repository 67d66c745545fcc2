import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { liveBranch } from '../../src/protocol/views/branch.ts';
import { emptyTranscript, foldTranscript } from '../../src/protocol/views/transcript.ts';
import { foldPage } from '../../src/protocol/views/transcript-pages.ts';
import { rowsAt } from '../../src/protocol/views/transcript-rows.ts';

const numbered = (bodies) => bodies.map((body, index) => ({ ...body, sessionId: 's', seq: index + 1, at: index + 1 }));
const fold = (...bodies) => foldTranscript(emptyTranscript, numbered(bodies));

const say = (text) => ({ type: 'commentary', text, source: 'text' });
const call = (callId) => ({ type: 'call', callId });
const replied = (...parts) => ({ type: 'model.replied', parts });
const called = (callId, text, source = 'text', tool = 'shell') => ({
  type: 'tool.called',
  callId,
  tool,
  narration: { text, source },
});
const finished = (callId, status = 'ok') => ({ type: 'tool.finished', callId, status });
const asked = (approvalId, callId, request = { kind: 'network' }) => ({
  type: 'approval.requested',
  approvalId,
  callId,
  request,
});

const outline = (row) => {
  if (row.kind === 'reads') return row.groups.map(outline);
  return row.kind === 'narration' ? `${row.narration.text}: ${row.calls.map(({ called }) => called.callId)}` : row.kind;
};

describe('sentences', () => {
  test('commentary is shown once, above the calls that it led to', () => {
    const { rows } = fold(
      replied(call('a'), say('One'), call('b'), call('c'), say('Two'), call('d'), say('After')),
      called('a', 'Mine', 'intent'),
      called('b', 'One'),
      called('c', 'One'),
      called('d', 'Two'),
    );
    expect(rows.map(outline)).toEqual(['Mine: a', 'One: b,c', 'Two: d', 'After: ']);
  });

  test('calls share an intent within a step, but not across steps', () => {
    const { rows } = fold(
      replied(call('a'), call('b')),
      called('a', 'Same', 'intent'),
      called('b', 'Same', 'intent'),
      replied(call('c')),
      called('c', 'Same', 'intent'),
    );
    expect(rows.map(outline)).toEqual(['Same: a,b', 'Same: c']);
  });

  test('a run of reads folds across reasoning, and a failed read stands alone', () => {
    const read = (id, status) => [
      replied({ type: 'reasoning', text: 'Hm' }, call(id)),
      called(id, `Read ${id}`, 'intent', 'read'),
      finished(id, status),
    ];
    const { rows } = fold(...read('a'), ...read('b'), ...read('c', 'error'), ...read('d'));
    expect(rowsAt(rows, 'actions').map(outline)).toEqual([['Read a: a', 'Read b: b'], 'Read c: c', ['Read d: d']]);
    expect(rowsAt(rows, 'everything')).toHaveLength(8);
  });
});

describe('approvals', () => {
  test('one sits under its open call, and otherwise at the end', () => {
    const { rows } = fold(
      replied(call('a')),
      called('a', 'Serve', 'intent'),
      asked('p1', 'a'),
      { type: 'approval.resolved', approvalId: 'p1', decision: { verdict: 'allow' } },
      finished('a'),
      asked('p2', 'a'),
      asked('p3'),
    );
    expect(rows.map(outline)).toEqual(['Serve: a', 'approval', 'approval']);
    expect(rows[0].calls[0].approvals).toMatchObject([{ approvalId: 'p1', decision: { verdict: 'allow' } }]);
  });
});

test('only a change of model or dialect is marked', () => {
  const epoch = (model) => ({ type: 'epoch.started', model, dialect: 'default' });
  expect(fold(epoch('x/a'), epoch('x/a'), epoch('x/b')).rows).toMatchObject([{ kind: 'model', model: 'x/b' }]);
});

test('unknown events are skipped with one notice', () => {
  const { rows } = fold({ type: 'future.one' }, { type: 'user.message', text: 'Hi' }, { type: 'future.two' });
  expect(rows.map(outline)).toEqual(['notice', 'user']);
});

test('however events are batched, every call is shown once and in order, and earlier folds are left alone', () => {
  const steps = fc.array(fc.array(fc.constantFrom('say', 'read', 'shell'), { maxLength: 6 }), { maxLength: 6 });
  fc.assert(
    fc.property(steps, fc.nat(), (replies, cut) => {
      const events = numbered(
        replies.flatMap((kinds, step) => {
          const parts = kinds.map((kind, index) =>
            kind === 'say' ? say(`Said ${step}.${index}`) : call(`${step}.${index}`),
          );
          const calls = parts.flatMap(({ callId }, index) => {
            const said = parts.slice(0, index).findLast(({ text }) => text);
            return callId ? [called(callId, said?.text ?? 'Doing', said ? 'text' : 'derived', kinds[index])] : [];
          });
          return [replied(...parts), ...calls, ...calls.map(({ callId }) => finished(callId))];
        }),
      );
      const at = cut % (events.length + 1);
      const head = foldTranscript(emptyTranscript, events.slice(0, at));
      const before = structuredClone(head);
      const whole = foldTranscript(head, events.slice(at));
      const groups = rowsAt(whole.rows, 'actions').flatMap((row) => row.groups ?? row);

      expect(whole).toEqual(foldTranscript(emptyTranscript, events));
      expect(head).toEqual(before);
      expect(groups.flatMap(({ calls }) => calls.map(({ called }) => called))).toEqual(
        events.filter(({ type }) => type === 'tool.called'),
      );
      expect(groups.filter(({ narration }) => narration.source === 'text')).toHaveLength(
        replies.flat().filter((kind) => kind === 'say').length,
      );
    }),
  );
});

describe('rewinding', () => {
  const user = (text) => ({ type: 'user.message', text });
  const rewound = (to) => ({ type: 'session.rewound', to });
  const made = (seq, undoes) => ({ type: 'rewind.made', rewound: seq, undoes });
  const undone = [rewound(1), made(4), user('Other'), rewound(3), made(7, 5)];
  const story = ({ rows }) => rows.map((row) => row.text ?? (row.undoes ? 'undone' : row.kind));
  const before = [user('One'), user('Two'), user('Three')];

  test.each([
    ['drops the later rows', [rewound(1), user('Other')], ['One', 'rewound', 'Other']],
    ['is undone', undone, ['One', 'Two', 'Three', 'undone']],
    ['is done again', [...undone, rewound(6), made(9, 8)], ['One', 'rewound', 'Other', 'rewound']],
  ])('%s', (_name, after, expected) => {
    const events = numbered([...before, ...after]);
    const reversals = events.filter(({ type }) => type === 'rewind.made');
    expect(story(foldPage({ events: liveBranch(events), reversals }))).toEqual(expected);
  });
});

test('a brief is not the user’s, making room leaves a row, and a mentioned file shows only in Everything', () => {
  const { rows } = fold(
    { type: 'user.message', text: 'Job', byAgent: true },
    { type: 'note.added', topic: 'mention', text: 'The file' },
    { type: 'context.pruned', tokens: 900 },
    { type: 'context.compacted', tokens: 0 },
    { type: 'context.compacted', tokens: 5000 },
  );
  expect(rowsAt(rows, 'actions')).toMatchObject([
    { kind: 'brief' },
    { kind: 'pruned', tokens: 900 },
    { kind: 'compacted', tokens: 5000 },
  ]);
  expect(rowsAt(rows, 'everything').map(outline)).toContain('note');
});
