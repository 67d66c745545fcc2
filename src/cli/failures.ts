import fs from 'node:fs';
import { logCrashedChildren, logFile, reportProblem } from '../platform/app-log.ts';
import type { ProblemData } from '../protocol/problem.ts';
import { plainText } from './plain-text.ts';

/** Prints why the command has failed. A bug is also logged. */
export function tellFailure(error: unknown): ProblemData {
  const problem = reportProblem('command', error);
  const advice: Record<string, string> = {
    usage: '\nSee `sightline --help`.',
    unexpected: `\nThis was not expected. ${fs.existsSync(logFile()) ? `Where it happened is in ${logFile()}.` : ''}`,
  };
  console.error(`sightline: ${plainText(problem.message + (advice[problem.code] ?? ''))}`);
  return problem;
}

/** An error that nothing catches ends the command at once. Its turn is then recovered like one that was killed. */
export function exitOnUncaughtErrors(): void {
  logCrashedChildren();
  const exit = (error: unknown) => {
    tellFailure(error);
    process.exit(1);
  };
  process.on('uncaughtException', exit).on('unhandledRejection', exit);
}
