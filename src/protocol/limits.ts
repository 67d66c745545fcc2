// Limits on the size of what users and models send. docs/recovery.md lists them with the rest.
import { Problem } from './problem.ts';

/** In characters. */
const longestMessage = 2_000_000;

export function expectMessageWithinLimit(length: number): void {
  if (length <= longestMessage) return;
  throw new Problem('input.large', 'This message has over 2 million characters. Save it as a file and give its path.');
}
