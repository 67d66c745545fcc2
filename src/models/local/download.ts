// Downloads a built-in model from Hugging Face.
import fs from 'node:fs';
import { tryLock } from '../../ledger/file-lock.ts';
import { askFor, downloadFailed, downloadFile, sha256Integrity, type Transfer } from '../../platform/downloads.ts';
import { hubUrl } from './hub.ts';
import { expectGguf, type Offer, offerFile } from './offers.ts';

const advice = 'Try again later, or get a GGUF file another way and choose that.';

/** The hub gives a big file's size and SHA-256 with the redirect to its storage. A mirror may give only the size. */
async function describe(url: string, what: string, signal: AbortSignal) {
  const head = (redirect: 'manual' | 'follow') => askFor({ url, what, advice }, { method: 'HEAD', redirect, signal });
  const first = await head('manual');
  const { headers } = first.ok || first.headers.has('x-linked-size') ? first : await head('follow');
  const bytes = Number(headers.get('x-linked-size') ?? headers.get('content-length'));
  if (!bytes) throw downloadFailed(`${new URL(url).host} does not say how big ${what} is. Check HF_ENDPOINT.`);
  const sha256 = /\b[\da-f]{64}\b/.exec(headers.get('x-linked-etag') ?? '')?.[0];
  return { bytes, integrity: sha256 && sha256Integrity(sha256) };
}

const looksRight = (file: string) =>
  expectGguf(file).then(
    () => true,
    () => false,
  );

/** Resumes an earlier attempt. Throws the signal's reason when aborted, and otherwise a Problem. */
export async function download(home: string, offer: Offer, transfer: Transfer): Promise<void> {
  const file = offerFile(home, offer);
  if (fs.existsSync(file)) return;
  const what = offer.label;
  const release = tryLock(home, `download-${offer.id}`);
  if (!release) throw downloadFailed(`${what} is already being downloaded. Wait for that to end.`);
  try {
    const url = await hubUrl(offer.repository, 'main', offer.file);
    const stated = await describe(url, what, transfer.signal);
    await downloadFile({ url, file, what, advice, looksRight, ...stated }, transfer);
  } finally {
    release();
  }
}
