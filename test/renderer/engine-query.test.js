import { onlineManager, QueryObserver } from '@tanstack/react-query';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

let reads;

/** Subscribes to a command as a mounted component does. */
async function show() {
  const { engineQuery, queryClient, refresh } = await import('../../renderer/state/use-engine-query.ts');
  const observer = new QueryObserver(queryClient, engineQuery('changes.count', { sessionId: 'a' }));
  const hide = observer.subscribe(() => {});
  return { shown: () => observer.getCurrentResult().data, change: () => refresh('changes.count'), hide };
}

async function answer(index, outcome) {
  reads[index](outcome);
  await vi.advanceTimersByTimeAsync(0);
}

beforeEach(() => {
  reads = [];
  vi.resetModules();
  vi.useFakeTimers();
  vi.stubGlobal('window', { sightline: { listen() {}, call: () => new Promise((resolve) => reads.push(resolve)) } });
});

afterEach(() => {
  onlineManager.setOnline(true);
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('a burst of changes lets the read under way finish, and leads to one more after a rest', async () => {
  const { shown, change } = await show();
  for (let count = 0; count < 50; count++) {
    change();
    await vi.advanceTimersByTimeAsync(20);
  }
  await answer(0, { result: 1 });
  expect([reads.length, shown()]).toEqual([1, { value: 1 }]);
  await vi.advanceTimersByTimeAsync(250);
  expect([reads.length, shown()]).toEqual([2, { value: 1 }]);
  await answer(1, { result: 2 });
  await vi.advanceTimersByTimeAsync(5000);
  expect([reads.length, shown()]).toEqual([2, { value: 2 }]);
});

test('a read works offline, and its failure is not retried and stays shown during the next read', async () => {
  onlineManager.setOnline(false);
  const { shown, change } = await show();
  await answer(0, { problem: { code: 'git.failed', message: 'Git failed.' } });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(reads).toHaveLength(1);
  change();
  await vi.advanceTimersByTimeAsync(0);
  expect([reads.length, shown()]).toEqual([2, { problem: 'Git failed.' }]);
});

test('a component does not join a read that began before it, when nothing was listening for changes', async () => {
  (await show()).hide();
  const { shown } = await show();
  await answer(0, { result: 1 });
  expect(shown()).toBeUndefined();
  await answer(1, { result: 2 });
  expect(shown()).toEqual({ value: 2 });
});
