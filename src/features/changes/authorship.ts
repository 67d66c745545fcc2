// Tracks which regions of one file the agent has changed, through everyone's later edits and commits.
import { applyEdits, collide, type Edit } from '../../workspace/checkpoints/merge.ts';
import { asCompared, editsOf, isAbsent, type Pieces, samePieces } from './pieces.ts';

/** An event, and which of its edits to the file. */
interface Origin {
  seq: number;
  edit: number;
}

export interface Region {
  /** The region's position in the file as it is now. */
  start: number;
  end: number;
  /** Its lines without the agent's change, and as the agent left them. */
  base: Pieces;
  left: Pieces;
  origins: Origin[];
  /** A `gone` region was reverted. It is remembered, since a redo or a switch of branch can bring it back. */
  standing: 'applied' | 'edited' | 'gone';
  /** The agent edited on top of someone else's edit, which `left` may hold and `base` does not. */
  mixed: boolean;
  /** The region is someone else's edit of the agent's lines, which the agent then removed. */
  rescued?: boolean;
  committed: boolean;
  /** The file in HEAD when the change was made. */
  head?: Pieces;
}

/** A `revert` or `redo` acts on the changes of the events `of`, some of which may not be tracked here. */
export type Actor = { type: 'agent'; seq: number } | { type: 'other' } | Reversal;
type Reversal = { type: 'revert' | 'redo'; seq: number; of: number[] };

interface Group {
  start: number;
  end: number;
  regions: Region[];
  edits: Edit[];
}

type Range = Pick<Edit, 'start' | 'end'>;

const touch = (a: Range, b: Range) => a.start <= b.end && b.start <= a.end;
const isEmpty = ({ start, end }: Range) => start === end;
const isLive = ({ standing, committed }: Region) => standing !== 'gone' && !committed;
const growth = (edits: Edit[]) => edits.reduce((sum, { start, end, lines }) => sum + lines.length - (end - start), 0);

/** The lines of a range, with edits made that lie inside it. */
const within = (lines: Pieces, { start, end }: Range, edits: Edit[]) =>
  applyEdits(
    lines.slice(start, end),
    edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start })),
  );

const sides = (regions: Region[], side: 'base' | 'left'): Edit[] =>
  regions.map((region) => ({ start: region.start, end: region.end, lines: region[side] }));

/** Whether `lines` hold all that the agent removed and nothing that it added. */
function isUndoneIn({ base, left }: Region, lines: Pieces): boolean {
  const [present, old] = [new Set(lines), new Set(base)];
  const isBack = base.length > 0 && base.every((line) => present.has(line));
  return isBack && left.every((line) => old.has(line) || !present.has(line));
}

function grouped(regions: Region[], edits: Edit[], meet: (region: Region, edit: Edit) => boolean): Group[] {
  const groups: Group[] = [];
  for (const item of [...regions, ...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    let group = groups.at(-1);
    const meets = 'lines' in item ? group?.regions.some((s) => meet(s, item)) : group?.edits.some((e) => meet(item, e));
    if (!group || !(meets || item.start < group.end)) {
      group = { start: item.start, end: item.end, regions: [], edits: [] };
      groups.push(group);
    }
    group.end = Math.max(group.end, item.end);
    if ('lines' in item) group.edits.push(item);
    else group.regions.push(item);
  }
  return groups;
}

/** Narrows a region to the lines that differ, unless it is mixed with someone else's edit. */
function split(region: Region): Region[] {
  const { start, base, left, mixed } = region;
  if (mixed) return [region];
  let grown = 0;
  return editsOf(base, left).map((edit) => {
    const at = start + edit.start + grown;
    grown += growth([edit]);
    return {
      ...region,
      start: at,
      end: at + edit.lines.length,
      base: base.slice(edit.start, edit.end),
      left: edit.lines,
    };
  });
}

export class Authorship {
  #lines: Pieces;
  #regions: Region[] = [];
  #head?: Pieces;
  /** The events of which some change has been committed. */
  readonly #committed = new Set<number>();

  constructor(lines: Pieces) {
    this.#lines = lines;
  }

  /** The changes that are still to be reviewed. */
  get live(): Region[] {
    return this.#regions.filter(isLive);
  }

  /** The file without the agent's changes, or with all of them as the agent left them. */
  side(side: 'base' | 'left'): Pieces {
    return applyEdits(this.#lines, sides(this.live, side));
  }

  isCommitted(seq: number): boolean {
    return this.#committed.has(seq);
  }

  get holdsCommitted(): boolean {
    return this.#regions.some(({ committed, standing }) => committed && standing === 'applied');
  }

  change(next: Pieces, actor: Actor): void {
    const edits = editsOf(this.#lines, next);
    const meet = (region: Region, edit: Edit) => {
      if (collide(region, edit)) return true;
      if (!touch(region, edit) || actor.type === 'agent') return false;
      if (region.standing === 'gone') return actor.type === 'redo';
      return isEmpty(region) && (actor.type === 'revert' || isUndoneIn(region, edit.lines));
    };
    let grown = 0;
    this.#regions = grouped(this.#regions, edits, meet).flatMap((group) => {
      const start = group.start + grown;
      grown += growth(group.edits);
      if (group.edits.length === 0) {
        const by = start - group.start;
        return group.regions.map((region) => ({ ...region, start: region.start + by, end: region.end + by }));
      }
      const origins = 'seq' in actor ? group.edits.map((edit) => ({ seq: actor.seq, edit: edits.indexOf(edit) })) : [];
      return this.#changed(group, start, actor, origins);
    });
    this.#lines = next;
  }

  seeHead(head: Pieces): void {
    this.#head = head;
    this.#markCommitted(head);
  }

  seeCommit(before: Pieces, after: Pieces): void {
    this.#markCommitted(after, before);
  }

  #changed(group: Group, start: number, actor: Actor, origins: Origin[]): Region[] {
    const now = within(this.#lines, group, group.edits);
    const place = { start, end: start + now.length };
    const live = group.regions.filter(isLive);
    const seqs = live.flatMap((region) => region.origins.map(({ seq }) => seq));
    const reached = 'of' in actor ? seqs.filter((seq) => actor.of.includes(seq)).length : 0;
    const takenBack = actor.type === 'revert' && reached > 0 && reached === seqs.length;

    if (actor.type === 'agent' || (reached > 0 && !takenBack)) {
      const joined = this.#joined(group, live);
      const mixed = joined.mixed || live.some(({ standing }) => standing === 'edited');
      const made = { ...joined, ...place, left: now, mixed, standing: 'applied' as const, committed: false };
      if (actor.type === 'agent') made.origins = [...made.origins, ...origins];
      if (live.length === 0) return [made];
      // The agent has removed its own lines together with someone else's, and a revert must be able to restore those.
      if (mixed && samePieces(made.base, now)) {
        return split({
          ...made,
          base: within(this.#lines, group, []),
          mixed: false,
          rescued: true,
          origins,
          head: this.#head,
        });
      }
      return split(made);
    }

    const followed = live.length > 0 ? live : group.regions;
    if (followed.length === 0) return [];
    // A region that was reverted earlier may lie beside the one that returns, so subsets are tried too.
    const hit = followed.filter((region) => group.edits.some((edit) => collide(region, edit)));
    const fewer = live.length > 0 ? [] : [hit, ...followed.map((region) => [region])];
    for (const some of [followed, ...fewer]) {
      const returned = { ...this.#joined(group, some), ...place };
      if (some.length > 0 && samePieces(now, returned.left)) return split({ ...returned, standing: 'applied' });
    }
    const joined = { ...this.#joined(group, followed), ...place };
    if (actor.type === 'redo' && live.length === 0 && !joined.committed) {
      return split({ ...joined, base: within(this.#lines, group, []), left: now, standing: 'applied' });
    }
    const undone = samePieces(now, joined.base) || live.every((region) => isUndoneIn(region, now));
    const gone = takenBack || undone || isAbsent(now);
    return [{ ...joined, standing: gone ? 'gone' : 'edited' }];
  }

  #joined(range: Range, regions: Region[]): Omit<Region, 'start' | 'end' | 'standing'> {
    return {
      base: within(this.#lines, range, sides(regions, 'base')),
      left: within(this.#lines, range, sides(regions, 'left')),
      origins: [...new Set(regions.flatMap(({ origins }) => origins))],
      mixed: regions.some(({ mixed }) => mixed),
      committed: regions.some(({ committed }) => committed),
      head: regions[0] ? regions[0].head : this.#head,
    };
  }

  /** Marks a region as committed if HEAD now holds it and did not before. */
  #markCommitted(head: Pieces, earlier?: Pieces): void {
    const compared = new Map<Pieces, Edit[]>();
    const editsTo = (other: Pieces) => {
      const edits = compared.get(other) ?? editsOf(asCompared(this.#lines), asCompared(other));
      compared.set(other, edits);
      return edits;
    };
    const differences = (region: Region, other: Pieces) => {
      const removed = isEmpty(region) ? new Set(asCompared(['', ...region.base]).slice(1)) : undefined;
      const returns = (edit: Edit) => touch(region, edit) && edit.lines.some((line) => removed?.has(line));
      return editsTo(other).filter((edit) => collide(region, edit) || returns(edit));
    };
    this.#regions = this.#regions.flatMap((region) => {
      const then = earlier ?? region.head;
      const edited = region.standing === 'edited';
      if (!then || region.standing === 'gone') return [region];
      if (then === head && !edited) return [{ ...region, committed: false }];
      const [is, was] = [differences(region, head), differences(region, then)];
      const moved = JSON.stringify(is) !== JSON.stringify(was);
      const wholeFile = editsTo(head).length === 0 && editsTo(then).length > 0;
      const committed = wholeFile || (edited ? moved || is.length === 0 : moved && is.length === 0);
      if (!committed && !moved) return [earlier ? region : { ...region, committed: false }];
      for (const { seq } of region.origins) this.#committed.add(seq);
      if (committed) return [{ ...region, committed }];
      // HEAD has taken a part of the change, or an earlier form of it.
      const inside = ({ start, end }: Edit) => start >= region.start && end <= region.end;
      if (region.committed || !is.every(inside) || !was.every(inside)) return [region];
      const base = within(this.#lines, region, is.map(this.#asWritten(head)));
      return split({ ...region, base, head: earlier ? region.head : head });
    });
  }

  /** Gives the lines of an edit towards HEAD the endings and the mode that they would have in the work tree. */
  #asWritten(head: Pieces): (edit: Edit) => Edit {
    const crlf = this.#lines.some((line) => line.endsWith('\r\n'));
    return (edit) => {
      const lines = edit.lines.map((line) => (crlf ? line.replace(/\n$/, '\r\n') : line));
      return { ...edit, lines: edit.start === 0 && head[0] ? lines.with(0, head[0]) : lines };
    };
  }
}
