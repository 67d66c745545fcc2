// The two ways in which a log holds turns that the user took back.
import type { LogRecord, Survey } from './format.ts';

interface Link {
  id: string;
  parent?: string | null;
  /** The record advances the conversation, which may therefore end here. */
  leaf: boolean;
  /** Off the live branch, the record starts an abandoned branch if it leads to a leaf. Parallel results do not. */
  forks: boolean;
}

interface Node extends Link {
  line: number;
  previous?: Node;
}

/** Surveys a log whose records name their parents, in any order. The live branch is the one last written to. */
export function treeSurvey(linkOf: (record: LogRecord) => Link | undefined): Survey {
  const nodes = new Map<string, Node>();
  const dropped = new Set<number>();
  let previous: Node | undefined;
  // A parent that is missing was on a broken line, which must not cut off all before it.
  const parentOf = (node: Node) => (node.parent ? (nodes.get(node.parent) ?? node.previous) : undefined);
  const withAncestors = (some: Node[]) => {
    const found = new Set(some);
    for (const node of found) found.add(parentOf(node) ?? node);
    return found;
  };
  return {
    add(record, line) {
      const link = linkOf(record);
      if (!link) return;
      if (nodes.has(link.id)) return void dropped.add(line);
      previous = { ...link, line, previous };
      nodes.set(link.id, previous);
    },
    abandoned() {
      const leaves = [...nodes.values()].filter(({ leaf }) => leaf);
      const live = withAncestors(leaves.slice(-1));
      const children = Map.groupBy(nodes.values(), parentOf);
      const undone = new Set([...withAncestors(leaves)].filter((node) => node.forks && !live.has(node)));
      for (const node of undone) {
        dropped.add(node.line);
        for (const child of children.get(node) ?? []) undone.add(child);
      }
      return (line) => dropped.has(line);
    },
    amend: (item) => (item.type === 'title' && item.of && !nodes.has(item.of) ? undefined : item),
  };
}

/** Surveys a log in which a record undoes the last few turns. */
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
