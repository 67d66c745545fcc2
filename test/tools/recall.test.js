import { expect, test } from 'vitest';
import { adopt, saved } from '../features/import-export/importing.js';
import { recorded } from '../features/import-export/logs.js';
import { call, startSession } from '../support/engine.js';

const done = { text: 'Done.' };
const recall = (args) => call('recall', args);
const everywhere = (query) => recall({ query, session: 'all' });
const outputs = (session) => session.of('tool.finished').map(({ output }) => output);
const after = (earlier, script) => startSession(script, { root: earlier.root, home: earlier.home });

test("recall finds what was said in the project's earlier sessions, and nothing else", async () => {
  const secret = 'sk_live_4eC39HqLyjWDarjtT1zdp7dc';
  const files = { 'notes.txt': 'A walrus in a file.', '.env': `STRIPE_KEY=${secret}\n` };
  const answer = { text: 'We settled on five webhook attempts, with jitter.' };
  const first = await startSession([call('read', { path: 'notes.txt' }), answer], { files });
  // The excerpt would end in the middle of the key.
  await first.turn(`How often should a webhook be retried? ${'x'.repeat(340)} ${secret}`);
  const elsewhere = await startSession([{ text: 'A webhook of another project.' }], { home: first.home });
  await elsewhere.turn('Tell me of the webhook.');

  const [{ seq }] = first.of('user.message');
  const today = await after(first, [
    everywhere('webhook jitter unheard-of'),
    everywhere('walrus'),
    recall({ session: first.id, event: seq }),
    recall({ session: elsewhere.id, event: 1 }),
    everywhere(' '),
    done,
  ]);
  await today.turn('What did we say of the webhook?');
  const [hits, inOutput, read, foreign, empty] = outputs(today);
  expect([...hits.matchAll(/^\[session (\S+) .*, (\w+)\]\n(\w+ \w+)/gm)].map((hit) => hit.slice(1))).toEqual([
    [first.id, 'agent', 'We settled'],
    [first.id, 'user', 'How often'],
  ]);
  expect(hits).not.toContain(secret.slice(0, 12));
  expect(inOutput).toMatch(/^Nobody said/);
  expect(read).toMatch(/user\]\nHow often.*agent\]\n.*notes\.txt.*agent\]\nWe settled/s);
  expect(read).not.toMatch(/walrus|sk_live_4e/);
  expect(foreign).toMatch(/^This project has no session/);
  expect(empty).toMatch(/^Give a query/);
});

test('recall finds an imported session, until it is deleted', async () => {
  const first = await startSession([]);
  await adopt(first, saved(recorded('codex')));
  const today = await after(first, [everywhere('cart total'), done, everywhere('cart total'), done]);
  await today.turn('Look');
  await first.engine.close();
  await today.client.call('session.delete', { sessionId: first.id });
  await today.turn('Look again');
  const [found, gone] = outputs(today);
  expect(found).toContain('user]\nFix the cart total.');
  expect(gone).toMatch(/^Nobody said/);
});

test('an earlier session is read in pieces that leave nothing out', async () => {
  const words = Array.from({ length: 3000 }, (_, index) => `w${index}x`).join(' ');
  const first = await startSession([{ text: words }]);
  await first.turn('Count');
  const onward = ({ messages }) => {
    const [, event, offset = 0] = /pass event (\d+)(?: and offset (\d+))?\.\]$/.exec(messages.at(-1).text) ?? [];
    return event ? recall({ session: first.id, event: Number(event), offset: Number(offset) }) : done;
  };
  const today = await after(first, [recall({ session: first.id }), onward, onward, onward]);
  await today.turn('Read it');
  const pieces = outputs(today).map((output) => /agent\]\n(.*)/.exec(output)?.[1] ?? '');
  expect(pieces).toHaveLength(3);
  expect(pieces.join('')).toBe(words);
});
