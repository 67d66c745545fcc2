import type { FileDiff } from '../../protocol/events/diff.ts';

export function redactDiffs(diffs: FileDiff[], redact: (text: string) => string): FileDiff[] {
  return diffs.map((diff) => ({
    ...diff,
    hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(redact) })),
  }));
}
