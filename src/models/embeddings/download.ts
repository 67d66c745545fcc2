// Fetches and removes the runtime and the model. What has arrived is read from the disk, so every process sees the same.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLocked, tryLock } from '../../ledger/file-lock.ts';
import { downloadFile, hasIntegrity, receivedOf, sha256Integrity, type Transfer } from '../../platform/downloads.ts';
import {
  downloadSize,
  expectBuild,
  fetchRuntime,
  hasRuntime,
  receivedOfRuntime,
  runtimeFolders,
  sizesIn,
} from '../../platform/runtimes/runtime.ts';
import type { EmbeddingsPart, EmbeddingsStatus } from '../../protocol/embeddings.ts';
import { causeOf, describeProblem, Problem } from '../../protocol/problem.ts';
import { hubUrl } from '../local/hub.ts';
import { hubModelFolder, missingFiles } from './choice.ts';
import { defaultModel } from './default-model.ts';
import { onnxRuntime } from './onnx-runtime.ts';

/** A model in the user's own folder needs only the runtime. */
export type Need = 'default' | 'folder';

const lockName = 'download-embeddings';
const waitingMs = 200;
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const foldersOf = (home: string) => [
  path.dirname(hubModelFolder(home, defaultModel)),
  ...runtimeFolders(home, onnxRuntime),
];

export const storedBytes = (home: string): number => sum(foldersOf(home).flatMap((at) => Object.values(sizesIn(at))));

/** Whether any process is at it now. */
export const isDownloading = (home: string): boolean => isLocked(home, lockName);

/** It is a Problem if this system has no build of the runtime. */
export function downloadState(home: string, need: Need): Pick<EmbeddingsStatus, 'missing' | 'received' | 'bytes'> {
  const keptBytes = expectBuild(onnxRuntime);
  const modelBytes = need === 'default' ? sum(defaultModel.files.map(({ bytes }) => bytes)) : 0;
  const runtimeBytes = downloadSize(onnxRuntime);
  const files = need === 'default' ? missingFiles(home, defaultModel) : [];
  const folder = hubModelFolder(home, defaultModel);
  const missing: EmbeddingsPart[] = [];
  let left = sum(files.map(({ name, bytes }) => bytes - receivedOf(path.join(folder, name))));
  if (files.length > 0)
    missing.push({ label: defaultModel.label, source: 'Hugging Face', bytes: modelBytes, keptBytes: modelBytes });
  if (!hasRuntime(home, onnxRuntime)) {
    missing.push({ label: onnxRuntime.label, source: 'npm’s registry', bytes: runtimeBytes, keptBytes });
    left += runtimeBytes - receivedOfRuntime(home, onnxRuntime);
  }
  const bytes = modelBytes + runtimeBytes;
  return { missing, received: bytes - left, bytes };
}

async function fetchModel(home: string, transfer: Transfer): Promise<void> {
  const { label, repository, revision, files } = defaultModel;
  const advice =
    'Try again later, set HF_ENDPOINT to a mirror, or name a model’s folder in Settings, under Code search.';
  for (const { name, bytes, sha256 } of files) {
    const file = path.join(hubModelFolder(home, defaultModel), name);
    const integrity = sha256Integrity(sha256);
    if (fs.existsSync(file) && (await hasIntegrity(file, integrity, transfer.signal))) continue;
    await fs.promises.rm(file, { force: true });
    const url = await hubUrl(repository, revision, name);
    await downloadFile({ url, file, what: label, advice, bytes, integrity }, transfer);
  }
}

/**
 * Fetches what is missing or damaged, and resumes an earlier attempt. While another process is at it, this one waits.
 * The progress is that of the part at hand, and `downloadState` has the whole. Throws the signal's reason when aborted,
 * and otherwise a Problem.
 */
export async function downloadEmbeddings(home: string, need: Need, transfer: Transfer): Promise<void> {
  expectBuild(onnxRuntime);
  const { signal } = transfer;
  let release = tryLock(home, lockName);
  try {
    for (; !release; release = tryLock(home, lockName)) await sleep(waitingMs, undefined, { signal });
    // The model is the smaller, and the hub the more likely to be out of reach.
    if (need === 'default') await fetchModel(home, transfer);
    await fetchRuntime(home, onnxRuntime, transfer);
  } catch (error) {
    signal.throwIfAborted();
    const { code, message } = describeProblem(error);
    throw new Problem(code === 'unexpected' ? 'download.failed' : code, message);
  } finally {
    release?.();
  }
}

export const downloadingElsewhere = () =>
  new Problem('download.elsewhere', 'Another Sightline, such as `sightline index`, is downloading it. Stop that one.');

/** Earlier versions go too. A model in the user's own folder is never touched. */
export async function removeEmbeddings(home: string): Promise<void> {
  const release = tryLock(home, lockName);
  if (!release) throw downloadingElsewhere();
  try {
    for (const folder of foldersOf(home)) await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    // Windows keeps a library that is loaded.
    throw new Problem(
      'download.kept',
      `Not all could be removed (${causeOf(error)}). Restart Sightline, and try again.`,
    );
  } finally {
    release();
  }
}
