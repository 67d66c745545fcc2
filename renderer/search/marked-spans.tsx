import type { Span } from '../../src/protocol/files.ts';
import { ExactText } from '../controls/exact-text.tsx';

/** The spans must be in order. Those that begin outside the text are passed over, and neighbours are joined. */
export function MarkedSpans({ text, spans }: { text: string; spans: Span[] }) {
  const cuts = spans
    .filter(([start]) => start >= 0 && start < text.length)
    .flat()
    .filter((cut, index, all) => cut !== all[index - 1] && cut !== all[index + 1]);
  return [0, ...cuts].map((start, index) => {
    const Tag = index % 2 === 0 ? 'span' : 'mark';
    return (
      <Tag key={`${Tag} ${start}`}>
        <ExactText text={text.slice(start, cuts[index])} />
      </Tag>
    );
  });
}
