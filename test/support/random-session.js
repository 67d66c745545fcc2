// Random sessions for the property tests: odd calls, interjections, interrupts, changes of mode, and restarts.
import fc from 'fast-check';
import { openSession, until, wires } from './engine.js';

const intent = fc.constantFrom(undefined, '', '   ', '…', 7, 'Checking something');
const anyCall = fc.oneof(
  fc.record({
    name: fc.constant('read'),
    args: fc.record({ intent, path: fc.constantFrom('a.txt', 'none.txt', '.') }),
  }),
  fc.record({ name: fc.constant('Grep'), args: fc.record({ intent, pattern: fc.constantFrom('one', '(') }) }),
  fc.record({
    name: fc.constant('write'),
    args: fc.record({ intent, path: fc.nat(99).map(String), content: fc.string() }),
  }),
  fc.record({ name: fc.constant('shell'), args: fc.record({ intent, command: fc.nat(99).map((n) => `echo ${n}`) }) }),
  fc.record({ name: fc.constantFrom('read', 'no_such_tool'), raw: fc.constantFrom('', '{"path":', '[1]', 'null') }),
);
const speech = fc.constantFrom(undefined, undefined, ' ', 'Next I look closer.');
const step = fc.record({
  reply: fc.record({ reasoning: speech, commentary: speech, text: speech, calls: fc.array(anyCall, { maxLength: 3 }) }),
  meanwhile: fc.constantFrom('nothing', 'nothing', 'nothing', 'interject', 'queue', 'interrupt', 'plan', 'ask', 'full'),
});

export const randomSession = fc.record({
  wire: fc.constantFrom(...wires),
  turns: fc.array(fc.record({ steps: fc.array(step, { minLength: 1, maxLength: 4 }), restart: fc.boolean() }), {
    minLength: 1,
    maxLength: 3,
  }),
});

/** Plays one, hands the finished session to `inspect`, and closes it. */
export async function playRandomSession({ wire, turns }, inspect, options = {}) {
  let steps = [];
  const actions = {
    nothing() {},
    interject: () => session.send('Mind the tabs', 'interject'),
    queue: () => session.send('Then this'),
    interrupt: () => session.call('session.interrupt'),
  };
  async function script() {
    const { reply, meanwhile } = steps.shift() ?? { reply: { text: 'Done.' }, meanwhile: 'nothing' };
    await (actions[meanwhile]?.() ?? (meanwhile in actions || session.configure({ mode: meanwhile })));
    return reply;
  }
  const session = await openSession(script, { wire, files: { 'a.txt': 'one\n' }, dialect: 'default', ...options });
  try {
    for (const turn of turns) {
      steps = [...turn.steps];
      await session.send('Go on');
      while ((await until(() => session.state.approvals[0] ?? (!session.state.turn && 'idle'))) !== 'idle') {
        await session.decide(session.events.length % 2 ? { verdict: 'allow' } : { verdict: 'reject', reason: 'No' });
      }
      if (turn.restart) await session.restart();
    }
    await inspect(session);
  } finally {
    await session.close();
  }
}

export const forRandomSessions = (inspect, options) =>
  fc.assert(
    fc.asyncProperty(randomSession, (plan) => playRandomSession(plan, inspect, options)),
    { numRuns: Number(process.env.SIGHTLINE_TEST_RUNS ?? 12), endOnFailure: true },
  );
