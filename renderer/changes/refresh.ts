import { reviewEventTypes } from '../../src/protocol/events/changes.ts';
import { onPush } from '../state/bridge.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onEvents, onFocus, refresh } from '../state/use-engine-query.ts';

/** Call this when the engine's answer to an action shows that the files are no longer as they were read. */
export const refreshChanges = (): void =>
  refresh('changes.read', 'changes.count', 'changes.committable', 'changes.preview', 'files.marks', 'rewind.preview');

const quietMs = 700;
/** A server that logs constantly never falls quiet, so the wait has a limit. */
const longestWaitMs = 3000;

/** Fires after terminal output pauses, since the user may have committed or switched branch there. */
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

/** The end of a turn or a command counts too, since a commit changes no file and may print nothing. */
const onWork = onEvents(...reviewEventTypes, 'rewind.made', 'turn.ended', 'terminal.ended');

export const whenFilesChange = [onWork, onFocus, onTerminalQuiet];
