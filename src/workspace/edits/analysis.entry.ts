import { parentPort } from 'node:worker_threads';
import { hunksBetween } from './hunks.ts';
import { matchers } from './matchers.ts';
import { introducedFaults } from './syntax.ts';

const analyses = { hunksBetween, introducedFaults, ...matchers };
export type Analyses = typeof analyses;

parentPort?.on('message', async ({ name, args }: { name: keyof Analyses; args: unknown[] }) => {
  parentPort?.postMessage(await Reflect.apply(analyses[name], undefined, args));
});
