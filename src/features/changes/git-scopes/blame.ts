// Follows a file's lines through the versions that agents have left, to tell who added or removed each.
import type { Writer } from '../../../protocol/events/changes.ts';
import { editsBetween } from '../../../workspace/checkpoints/merge.ts';

export interface Mark {
  writers: Writer[];
  /** The user has edited the line since this session's agent wrote it. */
  touchedUp?: boolean;
}

/** A version of the file, and who made it out of the one before. Only a file tool's write is `certain`. */
export interface Version {
  lines: string[];
  writer: Writer;
  certain?: boolean;
}

const wordsOf = (lines: string[]) => lines.join('').match(/\w{3,}/g) ?? [];

function areAlike(old: string[], next: string[]): boolean {
  const known = new Set(wordsOf(old));
  const words = wordsOf(next);
  return words.filter((word) => known.has(word)).length * 2 >= Math.min(known.size, words.length) && known.size > 0;
}

/**
 * Marks each line of the last version that `first` lacked. `foreign` holds the lines of other people's commits, which
 * arrive through a command or behind Sightline's back. A line that goes and returns, as with a stash, keeps its mark.
 */
function follow(first: string[], versions: Version[], foreign: Set<string>, inherits: boolean): (Mark | undefined)[] {
  const original = new Set(first);
  const gone = new Map<string, Mark>();
  let lines = first;
  let marks: (Mark | undefined)[] = first.map(() => undefined);
  for (const { lines: next, writer, certain } of versions) {
    const edits = editsBetween(lines, next);
    for (const { start, end } of edits) {
      for (let at = start; at < end; at++) if (marks[at]) gone.set(lines[at] as string, marks[at] as Mark);
    }
    const pieces: (Mark | undefined)[][] = [];
    let done = 0;
    for (const { start, end, lines: added } of edits) {
      const replaced = lines.slice(start, end);
      const reworked = inherits && areAlike(replaced, added) ? replaced : [];
      const earlier = reworked.flatMap((line, at) => (original.has(line) ? [] : (marks[start + at]?.writers ?? [])));
      const writers = [...new Set([writer, ...earlier.filter((one) => one !== 'commit')])];
      const own = { writers, touchedUp: writer === 'user' && writers.includes('agent') };
      const known = (line: string): Mark | undefined => (foreign.has(line) ? { writers: ['commit'] } : gone.get(line));
      pieces.push(
        marks.slice(done, start),
        added.map((line) => (certain ? own : (known(line) ?? own))),
      );
      done = end;
    }
    [lines, marks] = [next, [...pieces, marks.slice(done)].flat()];
  }
  return marks;
}

/** The marks of the last version's lines, and of the lines that `first` has lost, each by its place in its file. */
export function blame(first: string[], versions: Version[], foreign: { added: Set<string>; removed: Set<string> }) {
  const backwards = versions.map((version, at) => ({ ...version, lines: versions[at - 1]?.lines ?? first })).reverse();
  return {
    added: follow(first, versions, foreign.added, true),
    removed: follow(versions.at(-1)?.lines ?? first, backwards, foreign.removed, false),
  };
}
