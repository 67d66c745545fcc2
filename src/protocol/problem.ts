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
  return { code: 'unexpected', message: error instanceof Error ? error.message : String(error) };
}
