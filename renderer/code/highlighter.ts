import { createBirpc } from 'birpc';
import type { Highlighter } from './highlighter.worker.ts';

const worker = new Worker(new URL('./highlighter.worker.ts', import.meta.url), { type: 'module' });

export const { highlight } = createBirpc<Highlighter>(
  {},
  {
    post: (data) => worker.postMessage(data),
    on: (hear) => worker.addEventListener('message', ({ data }) => hear(data)),
    timeout: -1,
  },
);
