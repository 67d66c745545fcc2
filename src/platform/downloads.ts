// Downloads a large file, and resumes where an earlier attempt stopped. It gets its name only once it has been checked.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { causeOf, describeProblem, Problem } from '../protocol/problem.ts';
import { byteSize } from '../protocol/text/figures.ts';
import { proxiedFetch } from './network.ts';
import { namesIn, targetStatsOf } from './paths.ts';

export interface Progress {
  received: number;
  bytes: number;
}

export interface Transfer {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

export interface Wanted {
  /** A login in the address is sent as a header, and shown nowhere. */
  url: string;
  file: string;
  /** Its name in a message. */
  what: string;
  /** What the user can do when the server refuses it. */
  advice?: string;
  /** Only a file of a known size is resumed. */
  bytes?: number;
  /** It is written as in package-lock.json. */
  integrity?: string;
  /** Stands in for a checksum that nobody has given. */
  looksRight?(file: string): Promise<boolean>;
}

export const downloadFailed = (message: string) => new Problem('download.failed', message.trim());

export const sha256Integrity = (hex: string): string => `sha256-${Buffer.from(hex, 'hex').toString('base64')}`;

export async function hasIntegrity(file: string, integrity: string, signal?: AbortSignal): Promise<boolean> {
  const [algorithm = '', digest] = integrity.split('-');
  const hash = createHash(algorithm);
  await pipeline(fs.createReadStream(file, { highWaterMark: 1 << 20 }), hash, { signal });
  return hash.digest('base64') === digest;
}

const partialFiles = (file: string): string[] =>
  namesIn(path.dirname(file))
    .filter((name) => name.startsWith(`${path.basename(file)}.`) && name.endsWith('.partial'))
    .map((name) => path.join(path.dirname(file), name));

/** The name holds the version that the file is part of, so that two versions are never joined. */
function partialFile({ file, integrity, bytes }: Wanted): string {
  const digest = integrity && Buffer.from(integrity.split('-')[1] ?? '', 'base64').toString('hex');
  return `${file}.${digest?.slice(0, 16) ?? bytes ?? 'unsized'}.partial`;
}

const sizeOf = (file: string): number => targetStatsOf(file)?.size ?? 0;

/** The bytes of an unfinished download that are on disk. */
export const receivedOf = (file: string): number => Math.max(0, ...partialFiles(file).map(sizeOf));

export async function removeDownload(file: string): Promise<void> {
  await Promise.all([file, ...partialFiles(file)].map((each) => fs.promises.rm(each, { force: true })));
}

export async function expectRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await fs.promises.statfs(folder);
  if (bavail * bsize >= bytes) return;
  const free = byteSize(bavail * bsize);
  throw downloadFailed(`It needs ${byteSize(bytes)} more, and ${folder} has ${free} free. Make room.`);
}

function addressOf({ url, what, advice = '' }: Pick<Wanted, 'url' | 'what' | 'advice'>): URL {
  const address = URL.parse(url);
  if (address?.host) return address;
  throw downloadFailed(`The address for ${what} is not a URL. ${advice}`);
}

/** Makes a request for a file. A refusal is a Problem, unless its status is `allowed`. */
export async function askFor(
  wanted: Pick<Wanted, 'url' | 'what' | 'advice'>,
  init: RequestInit & { headers?: Record<string, string> },
  allowed?: number,
): Promise<Response> {
  const { origin, pathname, host, username, password } = addressOf(wanted);
  const login = username && Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const headers = { 'accept-encoding': 'identity', ...(login && { authorization: `Basic ${login}` }), ...init.headers };
  const failed = (cause: string) =>
    downloadFailed(`${wanted.what} could not be downloaded from ${host}: ${cause}. ${wanted.advice ?? ''}`);
  const response = await proxiedFetch(origin + pathname, { ...init, headers }).catch((error) => {
    init.signal?.throwIfAborted();
    throw error instanceof Problem ? error : failed(causeOf(error.cause ?? error));
  });
  if (response.status < 400 || response.status === allowed) return response;
  await response.body?.cancel();
  throw failed(`it answered ${response.status}`);
}

const beyondTheEnd = 416;

async function fetchRest(wanted: Wanted, partial: string, { signal, onProgress }: Transfer): Promise<void> {
  const from = wanted.bytes ? sizeOf(partial) : 0;
  let response = await askFor(wanted, { signal, headers: from > 0 ? { range: `bytes=${from}-` } : {} }, beyondTheEnd);
  if (response.status === beyondTheEnd) response = await askFor(wanted, { signal });
  // A server that ignores the range sends the file from its start.
  const resumed = response.status === 206;
  const bytes = wanted.bytes ?? Number(response.headers.get('content-length'));
  let received = resumed ? from : 0;
  async function* counted() {
    for await (const chunk of response.body ?? []) {
      yield chunk;
      received += chunk.length;
      // It cannot be the right file, and need not fill the disk.
      if (wanted.bytes && received > wanted.bytes) return;
      onProgress({ received, bytes });
    }
  }
  await pipeline(counted, fs.createWriteStream(partial, { flags: resumed ? 'a' : 'w' }));
}

async function isIntact({ bytes, integrity, looksRight }: Wanted, partial: string, signal: AbortSignal) {
  if (bytes && sizeOf(partial) !== bytes) return false;
  return integrity ? hasIntegrity(partial, integrity, signal) : (looksRight?.(partial) ?? true);
}

async function fetchWhole(wanted: Wanted, transfer: Transfer): Promise<void> {
  const { file, what, bytes = 0 } = wanted;
  const partial = partialFile(wanted);
  await fs.promises.mkdir(path.dirname(file), { recursive: true });
  for (const stale of partialFiles(file)) if (stale !== partial) await fs.promises.rm(stale);
  await expectRoom(path.dirname(file), bytes - sizeOf(partial));
  transfer.onProgress({ received: sizeOf(partial), bytes });
  if (!bytes || sizeOf(partial) < bytes) await fetchRest(wanted, partial, transfer);
  if (sizeOf(partial) < bytes) throw new Error('the file ended early');
  if (await isIntact(wanted, partial, transfer.signal)) return fs.promises.rename(partial, file);
  await fs.promises.rm(partial);
  const fault = wanted.integrity ? 'does not match its checksum' : 'is not what it should be';
  throw downloadFailed(`${what} ${fault}. It arrived damaged, and was deleted. Download it again.`);
}

/** Throws the signal's reason when aborted, and otherwise a Problem. The caller keeps others from the same file. */
export async function downloadFile(wanted: Wanted, transfer: Transfer): Promise<void> {
  try {
    await fetchWhole(wanted, transfer);
  } catch (error) {
    transfer.signal.throwIfAborted();
    const { code, message } = describeProblem(error);
    if (code !== 'unexpected') throw new Problem(code, message);
    const kept = wanted.bytes && receivedOf(wanted.file) > 0 ? 'What has arrived is kept: try again.' : '';
    const cause = causeOf((error as Error).cause ?? error);
    throw downloadFailed(`The download of ${wanted.what} from ${addressOf(wanted).host} stopped (${cause}). ${kept}`);
  }
}
