// Scripts for sessions that outgrow a small window.
import { call } from './engine.js';

export const summaryText = (goal, extra = '') =>
  `## Goal\n${goal}\n\n## Important details\n- None\n\n## Work status\n- Under way: the survey\n\n## Next steps\n- Go on\n\n## Relevant files\n- None${extra}`;

/** A model that says about `size` characters a step, which no prune can clear, and answers after `steps` calls a turn. */
export function talker({ size = 3000, steps = 8 } = {}) {
  let count = 0;
  return () => {
    const text = `Step ${++count}. ${'More findings. '.repeat(size / 15)}`;
    return count % (steps + 1) === 0 ? { text } : call('glob', { pattern: `*.${count}` }, { text });
  };
}

/** Options for `startSession`: a window that the engine knows of and the server holds it to. */
export const smallWindow = (summary, tokens = 16_000) => ({
  model: { contextWindow: tokens },
  server: { contextWindow: tokens, summary },
  settings: { compaction: { updateAfterLongTurns: false } },
});

export const wholeText = (request) => request.messages.map((message) => message.text).join('\n');
