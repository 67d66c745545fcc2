import dns from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { ToolError } from '../../src/tools/tool.ts';
import { webFetchTool } from '../../src/tools/web-fetch.ts';

afterEach(() => vi.restoreAllMocks());

async function serve(respond) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    respond(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

const sending =
  (type, body, status = 200) =>
  (response) =>
    response.writeHead(status, { 'content-type': type }).end(body);
const redirecting = (location) => (response) => response.writeHead(302, { location }).end();
const refuse = () => vi.fn().mockRejectedValue(new ToolError('refused', 'refused'));
const fetchPage = async (args, context) =>
  webFetchTool
    .prepare(args, { signal: new AbortController().signal, permit: refuse(), outputLimit: 50_000, ...context })
    .run();

test('a page becomes Markdown, with full links, tables and no scripts', async () => {
  const html = `<meta charset="iso-8859-1"><script>track()</script><nav>Menu</nav><h1>Café</h1><p>Use <a href="/api">max_size</a>.
    <pre>a\n  b</pre><table><thead><tr><th>Name<th>Default<tbody><tr><td>x<td>1</table>`;
  const { url } = await serve(sending('text/html', Buffer.from(html, 'latin1')));
  expect((await fetchPage({ url })).output).toBe(
    `[From ${url}/]\n# Café\n\nUse [max_size](${url}/api).\n\n\`\`\`\na\n  b\n\`\`\`\n\n| Name | Default |\n| --- | --- |\n| x | 1 |`,
  );
});

test('a long page is read in pieces', async () => {
  const { url } = await serve(sending('text/plain', `${'a'.repeat(20_000)}the end`));
  expect((await fetchPage({ url })).output).toContain('offset 20000');
  expect((await fetchPage({ url, offset: 20_000 })).output).toBe(`[From ${url}/]\nthe end`);
  await expect(fetchPage({ url, offset: 30_000 })).rejects.toThrow('has 20007 characters');
});

test('the size limit counts unpacked bytes', async () => {
  const packed = gzipSync(Buffer.alloc(20_000_000, 'a'));
  const { url } = await serve((response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed));
  expect((await fetchPage({ url })).output).toMatch(/of 5000000\..*\n.*size limit/);
});

test('a redirect to another place is judged before anything is sent there', async () => {
  const target = await serve(sending('text/plain', 'moved here'));
  const { url } = await serve(redirecting(`${target.url}/new`));
  await expect(fetchPage({ url })).rejects.toThrow('refused');
  expect(target.requests).toEqual([]);
  const permit = vi.fn();
  expect((await fetchPage({ url }, { permit })).output).toContain('moved here');
  expect(permit.mock.calls).toEqual([[{ type: 'fetch', url: `${target.url}/new`, privateAddress: true }]]);
});

test('a name is looked up once, after it is allowed, and asks again when it leads to a private address', async () => {
  const { port, requests } = await serve(sending('text/plain', 'inside'));
  const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }]);
  const url = `http://docs.test:${port}/`;
  expect(webFetchTool.prepare({ url }, {}).action.privateAddress).toBe(false);
  expect(lookup).not.toHaveBeenCalled();
  await expect(fetchPage({ url })).rejects.toThrow('refused');
  expect(requests).toEqual([]);
  expect((await fetchPage({ url }, { permit: vi.fn() })).output).toContain('inside');
  expect(lookup).toHaveBeenCalledTimes(2);
});

test.each([
  [sending('text/plain', 'No such page', 404), /HTTP 404.\nNo such page/],
  [sending('application/pdf', '%PDF'), /is application\/pdf/],
  [redirecting('/again'), /redirects too many times/],
  [redirecting('file:///notes.txt'), /not a full http or https URL/],
  [(response) => response.destroy(), /could not be reached/],
])('a failure names its cause: %#', async (respond, message) => {
  await expect(fetchPage(await serve(respond))).rejects.toThrow(message);
});

test('a stalled page ends at the time limit, or when the turn stops', async () => {
  const deadline = new AbortController();
  const stop = new AbortController();
  const stalling = (controller) => serve((response) => response.write('start', () => controller.abort()));
  await expect(fetchPage(await stalling(stop), { signal: stop.signal })).rejects.toThrow(/aborted/);
  vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  await expect(fetchPage(await stalling(deadline))).rejects.toThrow('within 30 seconds');
});

test.each([
  'http://10.0.0.1',
  'http://[::ffff:192.168.0.1]',
  'http://0x7f.1',
  'http://[fd00::1]',
  'http://app.localhost',
])('%s is private by its text', (url) => expect(webFetchTool.prepare({ url }, {}).action.privateAddress).toBe(true));
