// Limits on the size of what users and models send. docs/limits.md lists them with the rest.
import { Problem } from './problem.ts';

/** In characters. No model's output limit comes near `longestReply`. */
const longestMessage = 2_000_000;
const longestReply = 2_000_000;
/** A stream spends some 200 bytes on each token. */
const largestResponseMb = 128;
export const largestAttachmentMb = 30;

export function expectMessageWithinLimit(length: number): void {
  if (length <= longestMessage) return;
  throw new Problem('input.large', 'This message has over 2 million characters. Save it as a file and give its path.');
}

const endless = (size: string) =>
  new Problem(
    'model.endless',
    `The model's reply went on for over ${size}, so it was dropped. Try again, or choose another model.`,
  );

/** `length` counts reasoning, text and the arguments of calls. */
export function expectReplyWithinLimit(length: number): void {
  if (length > longestReply) throw endless('2 million characters');
}

export function expectResponseWithinLimit(bytes: number): void {
  if (bytes > largestResponseMb * 1e6) throw endless(`${largestResponseMb} MB`);
}
