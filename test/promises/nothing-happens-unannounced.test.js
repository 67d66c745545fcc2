import { describe, expect, test } from 'vitest';
import { commandLine } from '../support/command.js';
import { call, startSession, until, wires } from '../support/engine.js';

const files = { 'a.txt': 'one\n', 'b.txt': 'two\n' };

test('a command can already find its own narration in the ledger', async () => {
  const session = await startSession([call('shell', { intent: 'Waiting for a key', command: 'read key' })]);
  await session.send('Go');
  await until(() => session.of('terminal.opened').length === 1);
  const { Ledger } = await import('../../src/ledger/ledger.ts');
  const stored = new Ledger(session.home).events(session.id).find((event) => event.type === 'tool.called');
  expect(stored.narration).toEqual({ text: 'Waiting for a key', source: 'intent' });
});

describe.each(wires)('on %s', (wire) => {
  test('a call takes the first narration that exists, and records which', async () => {
    const read = (path, intent, rest) => call('read', { intent, path }, rest);
    const script = [
      read('a.txt', 'Intent', { commentary: 'Commentary' }),
      read('b.txt', 'Intent', { text: 'Text', reasoning: 'Private' }),
      read('a.txt', 'Intent', { reasoning: 'Private' }),
      read('b.txt'),
      { text: 'Done.' },
    ];
    const session = await startSession(script, { wire, files });
    await session.turn('Go');
    expect(session.of('tool.called').map((event) => event.narration)).toEqual([
      { text: 'Commentary', source: wire === 'chat' ? 'text' : 'channel' },
      { text: 'Text', source: 'text' },
      { text: 'Intent', source: 'intent' },
      { text: expect.stringContaining('b.txt'), source: 'derived' },
    ]);
  });

  test('the intent is shown while the rest of the call still streams', async () => {
    const args = { intent: 'Adding the guide', path: 'guide.md', content: 'x'.repeat(500) };
    const session = await startSession([call('write', args, { hold: new Promise(() => {}) })], {
      wire,
      dialect: 'default',
    });
    await session.send('Go');
    await until(() =>
      session.pushes.some(({ update }) => update?.narration === args.intent && update.subject === 'guide.md'),
    );
    expect(session.of('tool.called')).toEqual([]);
  });

  test("every tool's first, required argument is the intent", async () => {
    const session = await startSession([{ text: 'Hi' }], { wire });
    await session.turn('Hi');
    const { tools } = session.state.epoch;
    expect(tools.map(({ name }) => name)).toContain('shell');
    for (const { parameters } of tools) {
      expect([Object.keys(parameters.properties)[0], parameters.required[0]]).toEqual(['intent', 'intent']);
    }
  });
});

test('`run` gives a readable account of 30 calls by a model that never speaks', async () => {
  const round = (n) => [
    call('glob', { pattern: `**/*${n}.txt` }),
    call('write', { path: `notes/${n}.txt`, content: 'draft\n' }),
    call('edit', { path: `notes/${n}.txt`, old_string: 'draft', new_string: 'final' }),
    call('grep', { pattern: `final${n}?` }),
    call('Bash', { command: `cd notes && wc -l ${n}.txt` }),
    n % 2 ? call('read', { path: `notes/${n}.txt` }) : { calls: [{ name: 'frobnicate', raw: `{"n": ${n}` }] },
  ];
  const { run } = await commandLine([...[1, 2, 3, 4, 5].flatMap(round), { text: 'Done.' }]);
  const { code, stderr } = await run('Go');
  const [account, receipt] = stderr.split('\nReceipt: ');
  const lines = account.split('\n');
  expect([code, receipt]).toEqual([0, expect.stringMatching(/^5 files\n/)]);
  expect(lines).toHaveLength(60);
  for (const [index, line] of lines.entries()) {
    expect(line).toMatch(index % 2 ? /^ {4}\w+.* → \S/ : /^○ [A-Z]\w+ing .+ \(described by Sightline\)$/);
  }
  expect(lines[2]).toContain('notes/1.txt');
});
