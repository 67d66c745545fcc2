import { reviewEventTypes } from '../../src/protocol/changes.ts';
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

export const whenFilesChange = [onEvents(...reviewEventTypes, 'rewind.made'), onReturn];
