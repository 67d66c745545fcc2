import { mentionStart } from '../../src/protocol/text/mentions.ts';

const unfinished = new RegExp(String.raw`${mentionStart}(?:"([^"\n]*)|([^\s":]*))$`, 'u');

/** Quoted when a space, a colon or closing punctuation would otherwise end the path early. */
export const mentionOf = (path: string): string => (/[\s:]|[.,;!?)\]]$/.test(path) ? `@"${path}"` : `@${path}`);

/** The unfinished mention at the end of the text. The middle of an e-mail address is none. */
export function mentionAtEnd(text: string): { start: number; query: string } | undefined {
  const match = unfinished.exec(text);
  return match ? { start: match.index, query: match[1] ?? match[2] ?? '' } : undefined;
}
