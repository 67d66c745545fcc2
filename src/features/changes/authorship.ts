// Follows the stretches of one file that the agent has changed, through everyone's later edits and commits.
import { applyEdits, collide, type Edit } from '../../workspace/checkpoints/merge.ts';
import { asCompared, editsOf, isAbsent, type Pieces, samePieces } from './pieces.ts';

/** An event, and which of its edits to the file. */
export interface Origin {
  seq: number;
  edit: number;
}

export interface Stretch {
  /** Where it is in the file as that now stands. */
  start: number;
  end: number;
  /** What it would be without the agent, and what the agent left there. */
  base: Pieces;
  left: Pieces;
  origins: Origin[];
  /** One that is `gone` has been taken back. It is remembered, since a redo or a switch of branch can return it. */
  standing: 'applied' | 'edited' | 'gone';
  /** The agent went on from someone else's edit, which `left` may hold and `base` does not. */
  mixed: boolean;
  /** It stands for someone else's edit of the agent's lines, which the agent then took out. */
  rescued?: boolean;
  committed: boolean;
  /** The file in HEAD when the change was made. */
  head?: Pieces;
}

/** A `revert` or `redo` acts on the changes of the events `of`, which may reach beyond those that are followed. */
export type Actor = { type: 'agent'; seq: number } | { type: 'other' } | Reversal;
type Reversal = { type: 'revert' | 'redo'; seq: number; of: number[] };

interface Group {
  start: number;
  end: number;
  stretches: Stretch[];
  edits: Edit[];
}

type Range = Pick<Edit, 'start' | 'end'>;

const touch = (a: Range, b: Range) => a.start <= b.end && b.start <= a.end;
const isEmpty = ({ start, end }: Range) => start === end;
const isLive = ({ standing, committed }: Stretch) => standing !== 'gone' && !committed;
const growth = (edits: Edit[]) => edits.reduce((sum, { start, end, lines }) => sum + lines.length - (end - start), 0);

/** The lines of a range, with edits made that lie inside it. */
const within = (lines: Pieces, { start, end }: Range, edits: Edit[]) =>
  applyEdits(
    lines.slice(start, end),
    edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start })),
  );

const sides = (stretches: Stretch[], side: 'base' | 'left'): Edit[] =>
  stretches.map((stretch) => ({ start: stretch.start, end: stretch.end, lines: stretch[side] }));

/** What the agent removed is among these lines, and nothing that it added. */
function isUndoneIn({ base, left }: Stretch, lines: Pieces): boolean {
  const [present, old] = [new Set(lines), new Set(base)];
  const isBack = base.length > 0 && base.every((line) => present.has(line));
  return isBack && left.every((line) => old.has(line) || !present.has(line));
}

function grouped(stretches: Stretch[], edits: Edit[], meet: (stretch: Stretch, edit: Edit) => boolean): Group[] {
  const groups: Group[] = [];
  for (const item of [...stretches, ...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    let group = groups.at(-1);
    const meets =
      'lines' in item ? group?.stretches.some((s) => meet(s, item)) : group?.edits.some((e) => meet(item, e));
    if (!group || !(meets || item.start < group.end)) {
      group = { start: item.start, end: item.end, stretches: [], edits: [] };
      groups.push(group);
    }
    group.end = Math.max(group.end, item.end);
    if ('lines' in item) group.edits.push(item);
    else group.stretches.push(item);
  }
  return groups;
}

/** One that is wholly the agent's shrinks to the lines that differ. */
function split(stretch: Stretch): Stretch[] {
  const { start, base, left, mixed } = stretch;
  if (mixed) return [stretch];
  let grown = 0;
  return editsOf(base, left).map((edit) => {
    const at = start + edit.start + grown;
    grown += growth([edit]);
    return {
      ...stretch,
      start: at,
      end: at + edit.lines.length,
      base: base.slice(edit.start, edit.end),
      left: edit.lines,
    };
  });
}

export class Authorship {
  #lines: Pieces;
  #stretches: Stretch[] = [];
  #head?: Pieces;
  /** The events of which some change has been committed. */
  readonly #committed = new Set<number>();

  constructor(lines: Pieces) {
    this.#lines = lines;
  }

  /** The changes that are still to be reviewed. */
  get live(): Stretch[] {
    return this.#stretches.filter(isLive);
  }

  /** The file without the agent's changes, or with all of them as the agent left them. */
  side(side: 'base' | 'left'): Pieces {
    return applyEdits(this.#lines, sides(this.live, side));
  }

  isCommitted(seq: number): boolean {
    return this.#committed.has(seq);
  }

  get holdsCommitted(): boolean {
    return this.#stretches.some(({ committed, standing }) => committed && standing === 'applied');
  }

  /** The file has become `next`. */
  change(next: Pieces, actor: Actor): void {
    const edits = editsOf(this.#lines, next);
    const meet = (stretch: Stretch, edit: Edit) => {
      if (collide(stretch, edit)) return true;
      if (!touch(stretch, edit) || actor.type === 'agent') return false;
      if (stretch.standing === 'gone') return actor.type === 'redo';
      return isEmpty(stretch) && (actor.type === 'revert' || isUndoneIn(stretch, edit.lines));
    };
    let grown = 0;
    this.#stretches = grouped(this.#stretches, edits, meet).flatMap((group) => {
      const start = group.start + grown;
      grown += growth(group.edits);
      if (group.edits.length === 0) {
        const by = start - group.start;
        return group.stretches.map((stretch) => ({ ...stretch, start: stretch.start + by, end: stretch.end + by }));
      }
      const origins = 'seq' in actor ? group.edits.map((edit) => ({ seq: actor.seq, edit: edits.indexOf(edit) })) : [];
      return this.#changed(group, start, actor, origins);
    });
    this.#lines = next;
  }

  /** HEAD now has the file as `head`. */
  seeHead(head: Pieces): void {
    this.#head = head;
    this.#weigh(head);
  }

  /** A commit was made of the change from one version to the other. */
  seeCommit(before: Pieces, after: Pieces): void {
    this.#weigh(after, before);
  }

  #changed(group: Group, start: number, actor: Actor, origins: Origin[]): Stretch[] {
    const now = within(this.#lines, group, group.edits);
    const place = { start, end: start + now.length };
    const live = group.stretches.filter(isLive);
    const seqs = live.flatMap((stretch) => stretch.origins.map(({ seq }) => seq));
    const reached = 'of' in actor ? seqs.filter((seq) => actor.of.includes(seq)).length : 0;
    const takenBack = actor.type === 'revert' && reached > 0 && reached === seqs.length;

    if (actor.type === 'agent' || (reached > 0 && !takenBack)) {
      const joined = this.#joined(group, live);
      const mixed = joined.mixed || live.some(({ standing }) => standing === 'edited');
      const made = { ...joined, ...place, left: now, mixed, standing: 'applied' as const, committed: false };
      if (actor.type === 'agent') made.origins = [...made.origins, ...origins];
      if (live.length === 0) return [made];
      // The agent has taken out its own lines together with someone else's, which must stay within reach.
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

    const followed = live.length > 0 ? live : group.stretches;
    if (followed.length === 0) return [];
    // What was taken back long ago may lie beside what now returns.
    const hit = followed.filter((stretch) => group.edits.some((edit) => collide(stretch, edit)));
    const fewer = live.length > 0 ? [] : [hit, ...followed.map((stretch) => [stretch])];
    for (const some of [followed, ...fewer]) {
      const returned = { ...this.#joined(group, some), ...place };
      if (some.length > 0 && samePieces(now, returned.left)) return split({ ...returned, standing: 'applied' });
    }
    const joined = { ...this.#joined(group, followed), ...place };
    if (actor.type === 'redo' && live.length === 0 && !joined.committed) {
      return split({ ...joined, base: within(this.#lines, group, []), left: now, standing: 'applied' });
    }
    const undone = samePieces(now, joined.base) || live.every((stretch) => isUndoneIn(stretch, now));
    const gone = takenBack || undone || isAbsent(now);
    return [{ ...joined, standing: gone ? 'gone' : 'edited' }];
  }

  #joined(range: Range, stretches: Stretch[]): Omit<Stretch, 'start' | 'end' | 'standing'> {
    return {
      base: within(this.#lines, range, sides(stretches, 'base')),
      left: within(this.#lines, range, sides(stretches, 'left')),
      origins: [...new Set(stretches.flatMap(({ origins }) => origins))],
      mixed: stretches.some(({ mixed }) => mixed),
      committed: stretches.some(({ committed }) => committed),
      head: stretches[0] ? stretches[0].head : this.#head,
    };
  }

  /** Compares each stretch with HEAD as it is and as it was. One that HEAD has since come to hold is committed. */
  #weigh(head: Pieces, earlier?: Pieces): void {
    const compared = new Map<Pieces, Edit[]>();
    const editsTo = (other: Pieces) => {
      const edits = compared.get(other) ?? editsOf(asCompared(this.#lines), asCompared(other));
      compared.set(other, edits);
      return edits;
    };
    const differences = (stretch: Stretch, other: Pieces) => {
      const removed = isEmpty(stretch) ? new Set(asCompared(['', ...stretch.base]).slice(1)) : undefined;
      const returns = (edit: Edit) => touch(stretch, edit) && edit.lines.some((line) => removed?.has(line));
      return editsTo(other).filter((edit) => collide(stretch, edit) || returns(edit));
    };
    this.#stretches = this.#stretches.flatMap((stretch) => {
      const then = earlier ?? stretch.head;
      const edited = stretch.standing === 'edited';
      if (!then || stretch.standing === 'gone') return [stretch];
      if (then === head && !edited) return [{ ...stretch, committed: false }];
      const [is, was] = [differences(stretch, head), differences(stretch, then)];
      const moved = JSON.stringify(is) !== JSON.stringify(was);
      const wholeFile = editsTo(head).length === 0 && editsTo(then).length > 0;
      const committed = wholeFile || (edited ? moved || is.length === 0 : moved && is.length === 0);
      if (!committed && !moved) return [earlier ? stretch : { ...stretch, committed: false }];
      for (const { seq } of stretch.origins) this.#committed.add(seq);
      if (committed) return [{ ...stretch, committed }];
      // HEAD has taken a part of the change, or an earlier form of it.
      const inside = ({ start, end }: Edit) => start >= stretch.start && end <= stretch.end;
      if (stretch.committed || !is.every(inside) || !was.every(inside)) return [stretch];
      const base = within(this.#lines, stretch, is.map(this.#asWritten(head)));
      return split({ ...stretch, base, head: earlier ? stretch.head : head });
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
