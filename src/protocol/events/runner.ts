import { z } from 'zod';

/** The process that runs a turn. `command` is absent for the app, and otherwise the word after `sightline`. */
export const runnerSchema = z.object({ pid: z.int(), command: z.string().optional() });
export type Runner = z.infer<typeof runnerSchema>;

/** Returns a phrase for the middle of a sentence. Older releases stored no runner. */
export function runnerName(runner: Runner | undefined): string {
  if (!runner) return 'another Sightline process';
  return `${runner.command ? `“sightline ${runner.command}”` : 'the Sightline app'} (process ${runner.pid})`;
}
