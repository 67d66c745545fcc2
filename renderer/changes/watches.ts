import { reviewEventTypes } from '../../src/protocol/events/changes.ts';
import { onPush } from '../state/bridge.ts';
import { onEvents, type Watch } from '../state/use-reading.ts';

const readers = new Set<() => void>();

/** For when an answer shows that the files are not as they were read. */
export function readAgain(): void {
  for (const changed of readers) changed();
}

/** The user's own edits raise no event, but are made while another window has the focus. */
const onReturn: Watch = (changed) => {
  readers.add(changed);
  window.addEventListener('focus', changed);
  return () => {
    readers.delete(changed);
    window.removeEventListener('focus', changed);
  };
};

const quietMs = 700;
/** A server that logs all the time never falls quiet. */
const longestWaitMs = 3000;

/** The user can also commit or switch branch in a terminal of this window. */
const onTerminalQuiet: Watch = (changed) => {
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

export const whenFilesChange = [onWork, onReturn, onTerminalQuiet];
