import { randomBytes } from 'node:crypto';
import net from 'node:net';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../support/scratch.js';
import { openRig, patiently } from '../../workspace/shell/rig.js';
import { allowing, localServer } from './local-server.js';

const echoServer = `require('http').createServer((request, response) => request.pipe(response))
  .listen(0, process.argv[2], function () { console.log('port', this.address().port) })`;
const rig = openRig(scratchFolder({ 'echo.js': echoServer }));
afterAll(() => rig.close());

describe.each([
  ['through the proxy', "curl -sf --noproxy ''", '127.0.0.1'],
  ['straight to a port of the machine', 'curl -sf', 'localhost'],
])('a connection %s', (_way, curl, host) => {
  test('is refused unless allowed, and the model is told', async () => {
    const { url, port, requests } = await localServer();
    const { output, status } = await rig.run(`${curl} ${url}`);
    expect(output).toContain(`The sandbox blocked a connection to ${host}:${port}. The user said no.`);
    expect([status, requests]).toEqual(['error', []]);
  });

  test('is asked about once for a command, and again for the next', async () => {
    const { url, port } = await localServer();
    const { asked, permit } = allowing();
    const { output } = await rig.run(`${curl} ${url} & ${curl} ${url}; wait`, { permit });
    expect(output).toBe('from the machinefrom the machine\n[exit 0]');
    expect(asked).toEqual([{ type: 'connect', host, port }]);
    expect((await rig.run(`${curl} ${url}`)).status).toBe('error');
  });

  test("is put to the session whose command makes it, not a newer one's", async () => {
    const { url } = await localServer();
    const [mine, theirs] = [allowing(), allowing()];
    const { id } = await rig.run(`read; ${curl} ${url}`);
    const other = await rig.run('cat', { sessionId: 'other', permit: theirs.permit });
    await rig.input({ id, text: '\n' }, { permit: mine.permit });
    expect([mine.asked.length, theirs.asked.length]).toEqual([1, 0]);
    await rig.terminals.stop(other.id);
  });
});

test('a command does not yield while the user is being asked', async () => {
  const { url } = await localServer();
  const answer = Promise.withResolvers();
  const permit = vi.fn(() => answer.promise);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const running = rig.run(`curl -s ${url}`, { wait_seconds: 1800, permit });
  await vi.waitUntil(() => permit.mock.calls.length > 0, patiently);
  await vi.advanceTimersByTimeAsync(3_600_000);
  answer.resolve();
  expect((await running).output).toBe('from the machine\n[exit 0]');
});

test("a Unix socket, such as Docker's, needs the open level", async () => {
  const socket = path.join(scratchFolder(), 'socket');
  const server = net.createServer((connection) => connection.end('answered')).listen(socket);
  onTestFinished(() => void server.close());
  const command = `socat -u UNIX-CONNECT:${socket} -`;
  expect((await rig.run(command)).output).toMatch(/this machine's Unix sockets.*needs: "unsandboxed"/s);
  expect((await rig.run(command, { level: 'open' })).output).toBe('answered\n[exit 0]');
});

test('the open level connects unasked', async () => {
  const { url } = await localServer();
  expect((await rig.run(`curl -s ${url}`, { level: 'open' })).output).toBe('from the machine\n[exit 0]');
});

test("a dev server is reached unasked by later commands of any level and by the user's browser", async () => {
  const { id } = await rig.run('node echo.js 127.0.0.1 &');
  await expect.poll(() => rig.info(id).ports, patiently).toHaveLength(1);
  const [port] = rig.info(id).ports;
  expect((await rig.input({ id, wait_seconds: 0 })).output).toContain(`Listening on localhost port ${port}.`);
  for (const level of ['project', 'read-only', 'open']) {
    expect((await rig.run(`curl -s -d ${level} localhost:${port}`, { level })).output).toBe(`${level}\n[exit 0]`);
  }

  const body = randomBytes(1_000_000).toString('hex');
  const echo = async () => (await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body })).text();
  expect((await Promise.all([echo(), echo()])).map((text) => text === body)).toEqual([true, true]);
  await rig.terminals.stop(id);
  await expect(echo()).rejects.toThrow();
});
