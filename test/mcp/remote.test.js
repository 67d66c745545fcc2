import { expect, onTestFinished, test } from 'vitest';
import { longTest } from '../support/length.js';
import { startMoodyServer } from './moody-server.js';
import { sessionWith } from './rig.js';

// With no session bus, no keyring of the machine's is touched.
process.env.DBUS_SESSION_BUS_ADDRESS = 'disabled:';

async function moodyServer(options) {
  const moody = await startMoodyServer(options);
  onTestFinished(moody.stop);
  return moody;
}

test('what is wrong with a remote server is told in a sentence', async () => {
  const { url } = await moodyServer();
  const foreign = 'What answers at this URL is not an MCP server. Check its path, which often ends in /mcp.';
  const sentences = {
    page: foreign,
    json: foreign,
    garbled: foreign,
    403: 'It answered with HTTP 403. It does not let you in. Check the token, and what your account may do.',
    404: 'It answered with HTTP 404. No MCP server is at this URL. Check its path, which often ends in /mcp.',
    503: 'It answered with HTTP 503. The server is down or has a fault. Try again later.',
  };
  const entries = [...Object.keys(sentences), '401'].map((mood) => [mood, { url: `${url}?${mood}` }]);
  const session = await sessionWith(Object.fromEntries(entries));
  for (const [mood, sentence] of Object.entries(sentences)) {
    expect((await session.reaches(mood, 'failed')).error).toBe(sentence);
  }
  const { id } = await session.reaches('401', 'sign-in');
  await expect(session.call('mcp.signIn', { id })).rejects.toThrow('offers no sign-in that Sightline can use');
  await expect(session.call('mcp.add', { name: 'bare', target: 'localhost:3000/mcp' })).rejects.toThrow('Put http://');
});

longTest('the list follows a server that stops, comes back changed and falls silent', async () => {
  const moody = await moodyServer();
  const session = await sessionWith({ moody: { url: moody.url, startupSeconds: 2 } });
  const checked = async () => {
    await session.call('mcp.check');
    const [{ state, error, tools }] = await session.list();
    return error ?? `${state}: ${tools.map(({ name }) => name)}`;
  };
  await expect.poll(checked, { timeout: 30_000 }).toBe('connected: first');
  moody.tools = ['second'];
  expect(await checked()).toBe('connected: second');
  moody.stop();
  expect(await checked()).toMatch(/^It could not be reached \(the connection was \w+\)\./);

  // A turn alone brings it back.
  await moody.start();
  await session.run();
  await session.reaches('moody', 'connected');
  moody.mood = 'silent';
  expect(await checked()).toBe('It has stopped answering. Check that the server is running.');
});

test('one malformed tool costs a server of revision 2026-07-28 only that tool', async () => {
  const moody = await moodyServer({ speaksBoth: true });
  moody.tools.push('malformed');
  const session = await sessionWith({ moody: { url: moody.url } });
  expect(await session.run(['mcp__moody__first'])).toMatchObject([{ output: 'first ran' }]);
  expect(await session.list()).toMatchObject([{ dropped: [expect.stringContaining('"malformed" is left out')] }]);
});
