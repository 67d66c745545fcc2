import { setImmediate as pause } from 'node:timers/promises';

const sliceMs = 8;

/** For many small synchronous calls, which cost a fraction of asynchronous ones. Other work gets its turn meanwhile. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let sliceEnd = performance.now() + sliceMs;
  for (const item of items) {
    visit(item);
    if (performance.now() < sliceEnd) continue;
    await pause();
    sliceEnd = performance.now() + sliceMs;
  }
}
