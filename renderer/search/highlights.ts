// Paints matches over the rows that are drawn, without touching them.
import { type Match, patternOf } from '../../src/protocol/search.ts';

/** Rows go on opening and moving for up to this many frames after a jump. */
const settlingFrames = 30;
const mostPainted = 2000;
const contextLength = 120;
const inline = new Set(['SPAN', 'A', 'EM', 'STRONG', 'B', 'CODE', 'MARK', 'DEL', 'BUTTON']);

interface Drawn extends Omit<Match, 'seq'> {
  range: Range;
}

/** A match may run across the pieces of coloured code or of emphasis. */
export function drawnMatches(root: Element, query: string): Drawn[] {
  const pieces: { node: Node; start: number; end: number }[] = [];
  let text = '';
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) pieces.push({ node, start: text.length, end: text.length + node.length });
    text += node instanceof Text ? node.data : inline.has(node.nodeName) ? '' : '\n';
  }
  let next = 0;
  const pointAt = (offset: number, isEnd: boolean): [Node, number] => {
    while ((pieces[next]?.end ?? offset + 1) < offset + Number(!isEnd)) next++;
    const { node = root, start = offset } = pieces[next] ?? {};
    return [node, offset - start];
  };
  return [...text.matchAll(patternOf([query]))].map(({ index, 0: found }) => {
    const end = index + found.length;
    const range = new Range();
    range.setStart(...pointAt(index, false));
    range.setEnd(...pointAt(end, true));
    const before = text.slice(Math.max(0, index - contextLength), index);
    return { range, before, after: text.slice(end, end + contextLength) };
  });
}

/** Markdown's marks and a diff's line numbers differ between the stored text and the screen, but letters do not. */
const lettersOf = (text: string) => text.match(/\p{L}/gu) ?? [];

function sharedStart(one: string[], other: string[]): number {
  const differs = one.findIndex((letter, index) => letter !== other[index]);
  return differs < 0 ? one.length : differs;
}

const likeness = (match: Match, { before, after }: Omit<Match, 'seq'>) =>
  sharedStart(lettersOf(match.before).reverse(), lettersOf(before).reverse()) +
  sharedStart(lettersOf(match.after), lettersOf(after));

/** Finds the current match on screen: the one near the revealed row whose context best fits the last of `upTo`. */
function currentAmong(drawn: Drawn[], upTo: Match[]): Range | undefined {
  const match = upTo.at(-1);
  const row = document.querySelector('[data-revealed]');
  if (!match || !row) return;
  // One reply can make two rows.
  const rows = [row, row.nextElementSibling];
  const near = drawn.filter(({ range }) => rows.some((one) => one?.contains(range.startContainer)));
  const scores = near.map((one) => likeness(match, one));
  const highest = scores.reduce((most, score) => Math.max(most, score), 0);
  const best = near.filter((_, index) => scores[index] === highest);
  const twins = upTo.filter((earlier) => likeness(match, earlier) === likeness(match, match));
  return (best[twins.length - 1] ?? best.at(-1))?.range;
}

/** Centres the range in each scrolling box that hides it, from the innermost out. */
export function bringIntoView(range: Range): void {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    const { overflowX, overflowY } = getComputedStyle(box);
    const [match, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (overflowY === 'auto' && (match.top < frame.top || match.bottom > frame.bottom))
      box.scrollTop += match.top - frame.top - frame.height / 2;
    if (overflowX === 'auto' && (match.left < frame.left || match.right > frame.right))
      box.scrollLeft += match.left - frame.left - frame.width / 2;
  }
}

/** The transcript and the viewer each have highlights of their own, which `prefix` names. */
export function paintMatches(prefix: '' | 'viewer-', all: Range[], current?: Range): void {
  CSS.highlights.set(`${prefix}match`, new Highlight(...all.slice(0, mostPainted)));
  CSS.highlights.set(
    `${prefix}current-match`,
    Object.assign(new Highlight(...(current ? [current] : [])), { priority: 1 }),
  );
}

/**
 * Keeps `query` painted in the transcript as rows come and go. `upTo` holds the matches in one event as far as the
 * current one, which is painted more strongly and brought into view. Returns the function that clears it all.
 */
export function highlight(query: string, upTo: Match[]): () => void {
  let settling = settlingFrames;
  let frame = 0;
  const paintSoon = () => {
    frame ||= requestAnimationFrame(paint);
  };
  function paint(): void {
    frame = 0;
    const root = document.querySelector('.transcript-list');
    const drawn = root ? drawnMatches(root, query) : [];
    const current = currentAmong(drawn, upTo);
    paintMatches(
      '',
      drawn.map(({ range }) => range),
      current,
    );
    if (!current || settling-- <= 0) return;
    bringIntoView(current);
    paintSoon();
  }
  const changes = new MutationObserver(paintSoon);
  const session = document.querySelector('.session') ?? document.body;
  changes.observe(session, { subtree: true, childList: true, characterData: true, attributeFilter: ['data-revealed'] });
  paintSoon();
  return () => {
    changes.disconnect();
    cancelAnimationFrame(frame);
    for (const name of ['match', 'current-match']) CSS.highlights.delete(name);
  };
}
