// Comments on a diff may wait in the queue while the agent moves the lines that they name.

import type { EventOf } from '../../protocol/events/events.ts';
import { renumbering } from '../../workspace/checkpoints/merge.ts';
import type { SessionScope } from '../session/scope.ts';

/** A file and its lines, above the code that they quote. */
const place = /^([^>\n][^\n]{0,499}):(\d+)(?:-(\d+))?(?=\n> ?(.*))/gm;

/** The message with the numbers that its lines have now, or undefined when none has moved. */
export async function renumberComments({ log, workdir }: SessionScope, { text, seq }: EventOf<'input.queued'>) {
  const names = new Set([...text.matchAll(place)].map(([, name]) => name));
  if (names.size === 0) return undefined;
  const { store } = workdir.checkpoints;
  await workdir.checkpoints.settle();
  const numberings = new Map<string, { numberOf(line: number): number; lines: string[] }>();
  for await (const { files } of workdir.ledger.scan(log.id, ['files.changed', 'files.reverted'], seq)) {
    for (const { path, before } of files) {
      if (!names.delete(path) || !before) continue;
      const [then, now] = await Promise.all([store.read([before]), store.current(path)]).catch(() => []);
      if (typeof now !== 'object') continue;
      const numberOf = renumbering(then?.get(before), now);
      if (numberOf) numberings.set(path, { numberOf, lines: now.bytes.toString().split(/\r?\n/) });
    }
  }
  const renumbered = text.replace(place, (whole, name: string, from: string, to: string | undefined, quote: string) => {
    const file = numberings.get(name);
    // A command's changes are recorded late, so the number may already allow for them.
    if (!file || file.lines[Number(from) - 1] === quote) return whole;
    return `${name}:${file.numberOf(Number(from))}${to ? `-${file.numberOf(Number(to))}` : ''}`;
  });
  return renumbered === text ? undefined : renumbered;
}
