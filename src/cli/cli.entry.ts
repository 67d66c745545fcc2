import fs from 'node:fs';
import path from 'node:path';
import { appRoot, cacheCompiledCode } from '../platform/app-paths.ts';
import { exitOnUncaughtErrors, tellFailure } from './failures.ts';
import type { Launcher } from './launcher.ts';
import { usage } from './usage.ts';

/** Each is loaded only when it is used. It returns the exit code. */
const subcommands: Record<string, (args: string[], launcher: Launcher) => Promise<number>> = {
  doctor: async (args, launcher) => (await import('./doctor.ts')).doctor(args, launcher),
  run: async (args) => (await import('./run.ts')).run(args),
  tasks: async (args) => (await import('./tasks.ts')).tasks(args),
  import: async (args) => (await import('./import.ts')).importSessions(args),
  export: async (args) => (await import('./export.ts')).exportSession(args),
  acp: async (args) => (await import('./acp/serve.ts')).serve(args),
  download: async (args) => (await import('./download.ts')).download(args),
  held: async (args) => (await import('./held.ts')).held(args),
  stats: async (args) => (await import('./stats.ts')).stats(args),
  dialect: async (args) => (await import('./dialect.ts')).dialect(args),
};

/** Mistakes in the command itself, which exit with 2. */
const badUsage = new Set(['usage', 'project.missing', 'session.unknown', 'model.provider', 'tasks.invalid']);

export async function main(args: string[], launcher: Launcher): Promise<number> {
  exitOnUncaughtErrors();
  // A reader that has gone away, as in `sightline run --json | head`, is no reason to crash.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  cacheCompiledCode();
  try {
    return await dispatch(args, launcher);
  } catch (error) {
    return badUsage.has(tellFailure(error).code) ? 2 : 1;
  }
}

async function dispatch(args: string[], launcher: Launcher): Promise<number> {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (flags.includes('--help') || flags.includes('-h')) {
    console.log(usage);
    return 0;
  }
  if (flags.includes('--version') || flags.includes('-v')) {
    console.log(JSON.parse(fs.readFileSync(path.join(appRoot, 'package.json'), 'utf8')).version);
    return 0;
  }
  const [name = '', ...rest] = args;
  const subcommand = Object.hasOwn(subcommands, name) ? subcommands[name] : undefined;
  if (subcommand) return subcommand(rest, launcher);
  (await import('./window-arguments.ts')).checkWindowArguments(args);
  return launcher.openWindow(args);
}
