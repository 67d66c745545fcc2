import { reviewEventTypes } from '../../src/protocol/events/changes.ts';
import { onPush } from '../state/bridge.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onEvents, onFocus, refresh } from '../state/use-engine-query.ts';

/** Call this when the engine's answer to an action shows that the files are no longer as they were read. */
export const refreshChanges = (): void =>
  refresh('changes.read', 'changes.count', 'changes.kept', 'changes.preview', 'rewind.preview');

const quietMs = 700;
/** A server that logs all the time never falls quiet. */
const longestWaitMs = 3000;

/** The user can also commit or switch branch in a terminal of this window. */
const onTerminalQuiet: Trigger = (changed) => {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let due: number | undefined;
  const read = () => {
    due = undefined;
    changed();
  };
  const stop = onPush('terminal-data', () => {
    due ??= performance.now() + longestWaitMs;
    clearTimeout(timer);
    timer = setTimeout(read, Math.min(quietMs, due - performance.now()));
  });
  return () => {
    clearTimeout(timer);
    stop();
  };
};

/** A command that only commits changes no file, and may print nothing. */
const onWork = onEvents(...reviewEventTypes, 'rewind.made', 'turn.ended', 'terminal.ended');

export const whenFilesChange = [onWork, onFocus, onTerminalQuiet];
