import type { Writer } from '../../src/protocol/events/changes.ts';

const names = { agent: 'the agent', user: 'you', session: 'another session', commit: 'someone else' };
const list = new Intl.ListFormat('en-GB');

/** Such as "by the agent and you". `authors` are those of other people's commits. */
export const byWriters = (writers: Writer[], authors?: string[]): string =>
  `by ${list.format(writers.flatMap((writer) => (writer === 'commit' && authors?.length ? authors : names[writer])))}`;

/** A word or two for a list, in which the agent's own files need none. */
export function writersTag(writers: Writer[] = []): string | undefined {
  if (writers.includes('user')) return writers.length > 1 ? 'partly yours' : 'yours';
  if (writers.includes('session')) return 'other session';
  return writers.includes('commit') ? 'others’' : undefined;
}
