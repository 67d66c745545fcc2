import { setImmediate } from 'node:timers/promises';
import { expectMessageWithinLimit } from '../protocol/limits.ts';
import { causeOf, Problem } from '../protocol/problem.ts';

/** Control characters but tab and newline, and the marks that reorder text. */
const unsafe = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Escapes whatever a terminal would obey instead of showing. Applied to JSON, it gives JSON with the same value. */
export const plainText = (text: string): string => text.replaceAll('\r\n', '\n').replace(unsafe, escaped);

/** Reads all that is piped in. A pipe that never ends is refused as soon as it is over the limit. */
export async function readStandardInput(): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const bytes of process.stdin) {
    text += decoder.decode(bytes, { stream: true });
    expectMessageWithinLimit(text.length);
  }
  return text + decoder.decode();
}

export const print = (text: string): void => console.log(plainText(text));
export const printError = (text: string): void => console.error(plainText(text));

/** A reader that has gone away, as in `sightline run --json | head`, wanted no more. So did a closed terminal. */
const readerLeft = ({ code }: NodeJS.ErrnoException): boolean =>
  code === 'EPIPE' || code === 'ECONNRESET' || (code === 'EIO' && process.stdout.isTTY);

/** Keeps a failed write from crashing the command. Returns a function that says whether any output was lost, and why. */
export function watchOutput(): () => Promise<Problem | undefined> {
  let first: NodeJS.ErrnoException | undefined;
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    first ??= error;
  });
  return async () => {
    // A stream reports a failed write only after the write has returned.
    await setImmediate();
    if (!first || readerLeft(first)) return undefined;
    return new Problem('output.lost', `The standard output could not be written: ${causeOf(first)}.`);
  };
}
