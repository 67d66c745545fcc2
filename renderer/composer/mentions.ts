import { mentionStart } from '../../src/protocol/text/mentions.ts';

const unfinished = new RegExp(String.raw`${mentionStart}(?:"([^"\n]*)|([^\s":]*))$`, 'u');

/** A path is quoted when a space, a colon or closing punctuation would otherwise end it early. */
export const mentionOf = (path: string): string => (/[\s:]|[.,;!?)\]]$/.test(path) ? `@"${path}"` : `@${path}`);

/** Finds an unfinished @mention at the end of the text. The @ of an e-mail address does not count. */
export function mentionAtEnd(text: string): { start: number; query: string } | undefined {
  const match = unfinished.exec(text);
  return match ? { start: match.index, query: match[1] ?? match[2] ?? '' } : undefined;
}
