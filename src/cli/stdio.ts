import { expectMessageWithinLimit } from '../protocol/limits.ts';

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
