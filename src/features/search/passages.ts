// The words of an event that can be searched for: those that the transcript shows.
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { EventOf, SessionEvent } from '../../protocol/events/events.ts';
import type { PassageKind } from '../../protocol/search.ts';

/** Of a long output, this many characters are kept from each end. */
const outputEnd = 5000;
/** The time to parse Markdown can grow with the square of its length. */
const longestParsed = 50_000;

type Passage = [kind: PassageKind, ...texts: (string | undefined)[]];

interface MarkdownNode {
  type: string;
  value?: string;
  children?: MarkdownNode[];
}

const holdsBlocks = new Set(['root', 'blockquote', 'list', 'listItem']);

const textIn = ({ type, value, children }: MarkdownNode): string =>
  value ?? children?.map(textIn).join(holdsBlocks.has(type) ? '\n' : '') ?? '\n';

/** Strips Markdown syntax, so that a phrase is found across emphasis and inline code. */
function withoutMarks(markdown = ''): string {
  if (markdown.length > longestParsed || !/[*`[\\]|\b_/.test(markdown)) return markdown;
  try {
    return textIn(fromMarkdown(markdown));
  } catch {
    // Thousands of nested marks overflow the stack, and one such reply must not hold up all that follows it.
    return markdown;
  }
}

function outputOf({ output, diffs = [] }: EventOf<'tool.finished'>): string {
  const lines = diffs.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines.map((line) => line.slice(1))));
  const text = diffs.length > 0 ? lines.join('\n') : output;
  return text.length > 2 * outputEnd ? `${text.slice(0, outputEnd)}\n…\n${text.slice(-outputEnd)}` : text;
}

function textsOf(event: SessionEvent): Passage | undefined {
  switch (event.type) {
    case 'user.message':
      return ['message', event.text];
    case 'model.replied': {
      const said = event.parts.filter((part) => part.type === 'answer' || part.type === 'commentary');
      return [
        said.some(({ type }) => type === 'answer') ? 'answer' : 'narration',
        ...said.map(({ text }) => withoutMarks(text)),
      ];
    }
    case 'tool.called': {
      const { source, text } = event.narration;
      // A sentence from any other source is in the reply.
      return ['call', source === 'intent' ? withoutMarks(text) : source === 'derived' ? text : '', event.subject];
    }
    case 'tool.finished':
      // The output of a rejected call only repeats the reason.
      return event.status === 'rejected' ? undefined : ['output', outputOf(event)];
    case 'approval.requested':
      return event.request.kind === 'plan' ? ['answer', withoutMarks(event.request.text)] : undefined;
    case 'approval.resolved': {
      const { decision } = event;
      if (decision.verdict === 'reject') return ['decision', decision.reason];
      return decision.verdict === 'allow' ? ['decision', decision.text] : undefined;
    }
    case 'notice':
      return ['notice', event.text];
    case 'turn.ended':
      return ['notice', event.problem?.message];
  }
}

export function passageOf(event: SessionEvent): { kind: PassageKind; text: string } | undefined {
  const [kind, ...texts] = textsOf(event) ?? [];
  // SQLite takes a NUL for the end of the text.
  const text = texts.filter(Boolean).join('\n').replaceAll('\0', ' ').toWellFormed().normalize();
  return kind && text ? { kind, text } : undefined;
}
