import { expectMessageWithinLimit } from '../protocol/limits.ts';

/** All that is piped in. A pipe that never ends is refused as soon as it is over the limit. */
export async function readStandardInput(): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const bytes of process.stdin) {
    text += decoder.decode(bytes, { stream: true });
    expectMessageWithinLimit(text.length);
  }
  return text + decoder.decode();
}
