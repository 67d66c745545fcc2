import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { Transformer } from '@napi-rs/image';
import { describe, expect, test } from 'vitest';
import { locate } from '../../src/tools/files/locate.ts';
import { fileSession } from './file-session.js';

const read = (content, range) => fileSession({ file: content }).call('read', { path: 'file', ...range });
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join('');

describe('text', () => {
  test.each([
    ['LF', 'é\n\nb\n'],
    ['no final newline', 'é\n\nb'],
    ['CRLF and a byte-order mark', '\ufeffé\r\n\r\nb\r\n'],
    ['UTF-16', Buffer.from('\ufeffé\r\n\r\nb\r\n', 'utf16le')],
    ['big-endian UTF-16', Buffer.from('\ufeffé\n\nb\n', 'utf16le').swap16()],
  ])('%s is shown as numbered lines', async (_, content) => {
    expect(await read(content)).toMatchObject({ output: '1\té\n2\t\n3\tb', outcome: '3 lines' });
  });

  test('a range says how to go on, and one past the end says where the end is', async () => {
    const { output, outcome } = await read(numbered(10), { offset: 4, limit: 2 });
    expect(output).toBe('4\tline 4\n5\tline 5\n[Lines 4-5 of 10. Go on with offset 6, or search with grep.]');
    expect(outcome).toBe('lines 4–5');
    expect((await read(numbered(10), { offset: 11 })).output).toContain('ends at line 10');
  });

  test('output is bounded in lines, in size and in the length of a line', async () => {
    expect((await read(numbered(5000))).output).toContain('Lines 1-2000 of 5000');
    const { output } = await read(`${'x'.repeat(5000)}\n`.repeat(100));
    expect(output.length).toBeLessThan(41_000);
    expect(output).toContain('3000 more characters');
    expect(output).toContain('offset 20');
  });

  test('a range of a huge file is streamed', async () => {
    const { output } = await read(numbered(900_000), { offset: 899_000, limit: 1 });
    expect(output).toMatch(/^899000\tline 899000\n.*bytes\. Go on with offset 899001/);
  });

  test('bytes that are not UTF-8 are pointed out', async () => {
    expect((await read(Buffer.from('caf\xe9\n', 'latin1'))).output).toMatch(/^1\tcaf�\n.*not valid UTF-8/);
  });
});

describe('what is not text', () => {
  test('an empty file, a binary file and a folder', async () => {
    const { call } = fileSession({ empty: '', 'bin/a.out': Buffer.from([127, 0, 1]), 'bin/lib/x': '' });
    expect((await call('read', { path: 'empty' })).output).toBe('[empty is empty.]');
    expect((await call('read', { path: 'bin/a.out' })).output).toContain('binary file of 3 bytes');
    expect((await call('read', { path: 'bin' })).output).toBe('[bin is a folder, holding:]\na.out\nlib/');
  });

  test('a pipe is refused without being opened', async () => {
    const { call, at } = fileSession();
    execFileSync('mkfifo', [at('pipe')]);
    expect(await call('read', { path: 'pipe' })).toMatchObject({ status: 'error', outcome: 'not a file' });
  });

  test('a missing file comes with near names', async () => {
    const { call } = fileSession({ 'src/parser.ts': '', 'src/other.ts': '' });
    for (const path of ['parser.ts', 'src/parser.js', 'src/parsr.ts']) {
      expect((await call('read', { path })).output).toBe(`${path} does not exist. Similar names: src/parser.ts`);
    }
    expect((await call('read', { path: 'src/other.ts/x' })).output).toContain('not a directory');
  });

  test("Windows's device names are refused there only", () => {
    const { context } = fileSession();
    expect(() => locate('logs\\NUL.txt', context, 'win32')).toThrow('Windows reserves');
    expect(locate('null.txt', context, 'win32').path).toBe('null.txt');
    expect(locate('nul', context, 'linux').path).toBe('nul');
  });
});

describe('images', () => {
  const png = (width, height, pixels = Buffer.alloc(width * height * 4, 200)) =>
    Transformer.fromRgbaPixels(pixels, width, height).png();

  async function stored(content) {
    const { call, images } = fileSession({ picture: content });
    const result = await call('read', { path: 'picture' });
    return { ...result.images[0], bytes: images[0], ...(await new Transformer(images[0]).metadata()) };
  }

  test('a small one is passed on as it is', async () => {
    const bytes = await png(20, 10);
    expect(await stored(bytes)).toMatchObject({ mediaType: 'image/png', bytes });
    const gif = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');
    expect((await read(gif)).images).toHaveLength(1);
  });

  test('a wide one and a heavy one are shrunk', async () => {
    expect(await stored(await png(2200, 300))).toMatchObject({ width: 2000, height: 273 });
    const heavy = await stored(await png(1250, 1250, randomBytes(1250 * 1250 * 4)));
    expect(heavy.mediaType).toBe('image/jpeg');
    expect(heavy.bytes.length).toBeLessThan(3_500_000);
  });

  test('a damaged one is an error, not an image', async () => {
    const bytes = await png(100, 100, randomBytes(40_000));
    expect(await read(bytes.subarray(0, 20_000))).toMatchObject({ status: 'error', outcome: 'damaged image' });
  });

  test('a model that cannot see is told so', async () => {
    const { call, images } = fileSession({ 'a.png': await png(2, 2) }, { vision: false });
    expect((await call('read', { path: 'a.png' })).output).toContain('cannot see images');
    expect(images).toEqual([]);
  });
});
