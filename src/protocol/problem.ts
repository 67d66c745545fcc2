/** An expected failure. `code` is stable; the message tells the user the cause and the way out. Anything else is a bug. */
export class Problem extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface ProblemData {
  code: string;
  message: string;
}

/** A thrown value in the form that is stored or sent to another process. */
export function describeProblem(error: unknown): ProblemData {
  if (error instanceof Problem) return { code: error.code, message: error.message };
  if (error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT')) {
    return { code: 'disk.full', message: 'The disk is full. Make room, and try again.' };
  }
  return { code: 'unexpected', message: error instanceof Error ? error.message : String(error) };
}

/** For work that can wait, or be done without, when the ledger cannot be written. A bug still throws. */
export function ifPossible(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
}
