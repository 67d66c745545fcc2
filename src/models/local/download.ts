// Downloads a model from Hugging Face. The file gets its final name only once it has been checked.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { tryLock } from '../../ledger/file-lock.ts';
import { proxiedFetch } from '../../platform/network.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { byteSize } from '../../protocol/text/figures.ts';
import { expectGguf, type Offer, offerFile } from './offers.ts';

export interface Progress {
  received: number;
  bytes: number;
}

const failed = (message: string) => new Problem('download.failed', message);

/** A partial file's name holds the version that it is part of, so that two versions are never joined. */
function partialFiles(file: string): string[] {
  const folder = path.dirname(file);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => name.startsWith(`${path.basename(file)}.`)).map((name) => path.join(folder, name));
}

const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** The bytes of an unfinished download that are on disk. */
export const receivedOf = (home: string, offer: Offer): number =>
  Math.max(0, ...partialFiles(offerFile(home, offer)).map(sizeOf));

export async function removeDownload(home: string, offer: Offer): Promise<void> {
  const file = offerFile(home, offer);
  await Promise.all([file, ...partialFiles(file)].map((each) => fs.promises.rm(each, { force: true })));
}

function expectAnswer(response: Response, url: string): void {
  if (response.status < 400) return;
  throw failed(`${url} answered ${response.status}. Try again later, or get a GGUF file another way and choose that.`);
}

/** The hub gives a big file's size and SHA-256 with the redirect to its storage. A mirror may give only the size. */
async function describe(url: string, signal: AbortSignal): Promise<{ bytes: number; sha256?: string }> {
  const head = (redirect: 'manual' | 'follow') =>
    proxiedFetch(url, { method: 'HEAD', redirect, signal, headers: { 'accept-encoding': 'identity' } });
  const first = await head('manual');
  const response = first.ok || first.headers.has('x-linked-size') ? first : await head('follow');
  expectAnswer(response, url);
  const { headers } = response;
  const bytes = Number(headers.get('x-linked-size') ?? headers.get('content-length'));
  if (!bytes) throw failed(`${url} does not say how big it is. Check HF_ENDPOINT.`);
  return { bytes, sha256: /\b[\da-f]{64}\b/.exec(headers.get('x-linked-etag') ?? '')?.[0] };
}

async function expectRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await fs.promises.statfs(folder);
  if (bavail * bsize >= bytes) return;
  throw failed(`It needs ${byteSize(bytes)} more, and ${folder} has ${byteSize(bavail * bsize)} free. Make room.`);
}

async function fetchRest(url: string, partial: string, signal: AbortSignal, onSize: (size: number) => void) {
  const from = sizeOf(partial);
  const response = await proxiedFetch(url, { signal, headers: from > 0 ? { range: `bytes=${from}-` } : {} });
  expectAnswer(response, url);
  // A server that ignores the range sends the file from its start.
  const resumed = response.status === 206;
  let size = resumed ? from : 0;
  async function* counted() {
    for await (const chunk of response.body ?? []) {
      yield chunk;
      size += chunk.length;
      onSize(size);
    }
  }
  await pipeline(counted, fs.createWriteStream(partial, { flags: resumed ? 'a' : 'w' }));
}

async function isIntact(partial: string, sha256: string | undefined, signal: AbortSignal): Promise<boolean> {
  if (!sha256)
    return expectGguf(partial).then(
      () => true,
      () => false,
    );
  const hash = createHash('sha256');
  await pipeline(fs.createReadStream(partial, { highWaterMark: 1 << 20 }), hash, { signal });
  return hash.digest('hex') === sha256;
}

async function transfer(url: string, file: string, signal: AbortSignal, onProgress: (progress: Progress) => void) {
  const { bytes, sha256 } = await describe(url, signal);
  const partial = `${file}.${sha256?.slice(0, 16) ?? bytes}.partial`;
  await fs.promises.mkdir(path.dirname(file), { recursive: true });
  for (const stale of partialFiles(file)) if (stale !== partial) await fs.promises.rm(stale);
  await expectRoom(path.dirname(file), bytes - sizeOf(partial));
  const report = (received: number) => onProgress({ received, bytes });
  report(sizeOf(partial));
  if (sizeOf(partial) < bytes) await fetchRest(url, partial, signal, report);
  if (sizeOf(partial) < bytes) throw new Error('the file ended early');
  if (sizeOf(partial) === bytes && (await isIntact(partial, sha256, signal))) return fs.promises.rename(partial, file);
  await fs.promises.rm(partial);
  throw failed('The file arrived damaged, and was deleted. Download it again.');
}

/** Resumes an earlier attempt. Throws the signal's reason when aborted, and otherwise a Problem. */
export async function download(
  home: string,
  offer: Offer,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<void> {
  const file = offerFile(home, offer);
  if (fs.existsSync(file)) return;
  const release = tryLock(home, `download-${offer.id}`);
  if (!release) throw failed(`${offer.label} is already being downloaded. Wait for that to end.`);
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  try {
    await transfer(`${hub}/${offer.repository}/resolve/main/${offer.file}`, file, signal, onProgress);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Problem) throw error;
    const cause = causeOf((error as Error).cause ?? error);
    throw failed(`The download from ${hub} stopped (${cause}). What has arrived is kept: try again.`);
  } finally {
    release();
  }
}
