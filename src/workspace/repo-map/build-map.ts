// Lists a folder's source files and has a worker map them. The worker lives for one map, so nothing is held when idle.
import { setImmediate } from 'node:timers/promises';
import { OnDemandWorker } from '../../platform/workers.ts';
import { listFiles } from '../files/ripgrep.ts';
import { syntaxFor } from './languages.ts';
import type { MapJob, RepoMapApi } from './repo-map.entry.ts';

const usualBounds = { mostListed: 200_000, mostFiles: 10_000, parseMs: 20_000 };
const notHandWritten =
  /[\\/](node_modules|vendor|third_party|site-packages|dist|__generated__|\.yarn)[\\/]|[.-](min|bundle|generated|designer|pb)\.\w+$|_pb2(_grpc)?\.pyi?$/i;

interface MapRequest extends Omit<MapJob, 'files' | keyof typeof usualBounds> {
  /** A file that is not allowed is neither opened nor counted. */
  allowed(file: string): boolean;
  signal: AbortSignal;
}

export async function buildMap({ allowed, signal, ...request }: MapRequest, bounds = usualBounds) {
  const files: string[] = [];
  let listed = 0;
  for await (const file of listFiles(request.folder, signal)) {
    if (++listed > bounds.mostListed) break;
    if (listed % 100 === 0) await setImmediate(undefined, { signal });
    if (syntaxFor(file) && !notHandWritten.test(file.slice(request.folder.length)) && allowed(file)) files.push(file);
  }
  const job = { ...request, ...bounds, files };
  const map = await new OnDemandWorker<RepoMapApi>('repo-map').ask((worker) => worker.draw(job), signal);
  return { ...map, unlisted: listed > bounds.mostListed };
}
