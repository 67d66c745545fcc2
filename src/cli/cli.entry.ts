import fs from 'node:fs';
import { logCrashedChildren, logFile, reportProblem } from '../platform/app-log.ts';
import { appVersion, cacheCompiledCode } from '../platform/app-paths.ts';
import type { ProblemData } from '../protocol/problem.ts';
import type { Launcher } from './open-window.ts';
import { plainText, watchOutput } from './stdio.ts';
import { usage } from './usage.ts';

/** A subcommand is loaded only when it is used, and returns the exit code. */
const subcommands: Record<string, (args: string[], launcher: Launcher) => Promise<number>> = {
  doctor: async (args, launcher) => (await import('./doctor.ts')).doctor(args, launcher),
  run: async (args) => (await import('./run.ts')).run(args),
  attach: async (args) => (await import('./attach.ts')).attach(args),
  send: async (args) => (await import('./send.ts')).send(args),
  stop: async (args) => (await import('./stop.ts')).stop(args),
  audit: async (args) => (await import('./audit.ts')).audit(args),
  index: async (args) => (await import('./code-search.ts')).index(args),
  search: async (args, launcher) => (await import('./code-search.ts')).search(args, launcher),
  tasks: async (args) => (await import('./tasks.ts')).tasks(args),
  import: async (args) => (await import('./import.ts')).importSessions(args),
  export: async (args) => (await import('./export.ts')).exportSession(args),
  acp: async (args) => (await import('./acp/serve.ts')).serve(args),
  serve: async (args) => (await import('./serve.ts')).serve(args),
  devices: async (args) => (await import('./devices.ts')).devices(args),
  download: async (args) => (await import('./download.ts')).download(args),
  login: async (args) => (await import('./login.ts')).login(args),
  logout: async (args) => (await import('./login.ts')).logout(args),
  held: async (args) => (await import('./held.ts')).held(args),
  memory: async (args) => (await import('./memory.ts')).memory(args),
  stats: async (args) => (await import('./stats.ts')).stats(args),
  dialect: async (args) => (await import('./dialect.ts')).dialect(args),
};

/** Mistakes in the command itself, which exit with 2. */
const badUsage = new Set(['usage', 'project.missing', 'session.unknown', 'model.provider', 'tasks.invalid']);

export async function main(args: string[], launcher: Launcher): Promise<number> {
  exitOnUncaughtErrors();
  const lostOutput = watchOutput();
  cacheCompiledCode();
  try {
    const code = await dispatch(args, launcher);
    const lost = await lostOutput();
    if (!lost) return code;
    tellFailure(lost);
    return code || 1;
  } catch (error) {
    const { code } = tellFailure(error);
    if (code === 'interrupted') return 130;
    return badUsage.has(code) ? 2 : 1;
  }
}

async function dispatch(args: string[], launcher: Launcher): Promise<number> {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (flags.includes('--help') || flags.includes('-h')) {
    console.log(usage);
    return 0;
  }
  if (flags.includes('--version') || flags.includes('-v')) {
    console.log(appVersion());
    return 0;
  }
  const [name = '', ...rest] = args;
  const subcommand = Object.hasOwn(subcommands, name) ? subcommands[name] : undefined;
  if (subcommand) return subcommand(rest, launcher);
  return (await import('./open-window.ts')).openWindow(args, launcher);
}

/** Prints why the command has failed. A bug is also logged. */
function tellFailure(error: unknown): ProblemData {
  const problem = reportProblem('command', error);
  const advice: Record<string, string> = {
    usage: '\nSee `sightline --help`.',
    unexpected: `\nThis was not expected. ${fs.existsSync(logFile()) ? `Where it happened is in ${logFile()}.` : ''}`,
  };
  console.error(`sightline: ${plainText(problem.message + (advice[problem.code] ?? ''))}`);
  return problem;
}

/** An error that nothing catches ends the command at once. Its turn is then recovered like one that was killed. */
function exitOnUncaughtErrors(): void {
  logCrashedChildren();
  const exit = (error: unknown) => {
    tellFailure(error);
    process.exit(1);
  };
  process.on('uncaughtException', exit).on('unhandledRejection', exit);
}
