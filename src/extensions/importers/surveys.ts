// The two ways in which a log holds turns that the user took back.
import type { LogRecord, Survey } from './format.ts';

interface Link {
  id: string;
  parent?: string | null;
  /** The conversation may end here. */
  leaf: boolean;
  /** Off the live branch, it begins an abandoned one. Other records hang beside the branch, as parallel results do. */
  forks: boolean;
}

interface Node extends Pick<Link, 'forks'> {
  line: number;
  parent?: Node;
}

/** For records that name their parents. The live branch is the one that was written to last. */
export function treeSurvey(linkOf: (record: LogRecord) => Link | undefined): Survey {
  const nodes = new Map<string, Node>();
  const dropped = new Set<number>();
  let [previous, leaf]: (Node | undefined)[] = [];
  return {
    add(record, line) {
      const link = linkOf(record);
      if (!link) return;
      if (nodes.has(link.id)) return void dropped.add(line);
      // A parent that is missing was on a broken line, which must not cut off all before it.
      previous = { line, forks: link.forks, parent: link.parent ? (nodes.get(link.parent) ?? previous) : undefined };
      nodes.set(link.id, previous);
      if (link.leaf) leaf = previous;
    },
    abandoned() {
      const live = new Set<Node>();
      for (let node = leaf; node; node = node.parent) live.add(node);
      for (const node of nodes.values()) {
        if (!live.has(node) && (node.forks || (node.parent && dropped.has(node.parent.line)))) dropped.add(node.line);
      }
      return (line) => dropped.has(line);
    },
  };
}

/** For logs in which a record undoes the last so many turns. */
export function undoSurvey(opensTurn: (record: LogRecord) => boolean, undoes: (record: LogRecord) => number): Survey {
  const turns: number[] = [];
  const undone: { from: number; to: number }[] = [];
  return {
    add(record, line) {
      if (opensTurn(record)) turns.push(line);
      const count = undoes(record);
      const [from] = count > 0 ? turns.splice(-count) : [];
      if (from !== undefined) undone.push({ from, to: line });
    },
    abandoned: () => (line) => undone.some(({ from, to }) => line >= from && line < to),
  };
}
