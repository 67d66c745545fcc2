import type { Writer } from '../../src/protocol/events/changes.ts';

const names = { agent: 'the agent', user: 'you', session: 'another session', commit: 'someone else' };
const tags = { user: 'yours', session: 'other session', commit: 'others’' };
const list = new Intl.ListFormat('en-GB');

/** Such as "by the agent and you". `authors` are those of other people's commits. */
export const byWriters = (writers: Writer[], authors?: string[]): string =>
  `by ${list.format(writers.flatMap((writer) => (writer === 'commit' && authors?.length ? authors : names[writer])))}`;

/** A word or two for a list, in which the agent's own files need none. */
export function writersTag(writers: Writer[] = []): string | undefined {
  const shown = (['user', 'session', 'commit'] as const).find((writer) => writers.includes(writer));
  return shown && `${writers.length > 1 ? 'partly ' : ''}${tags[shown]}`;
}

/** The user's own edits are not recorded, so this is all that is known of them. */
export const aboutYours = '“Yours” means only that no recent session in this folder wrote it.';
