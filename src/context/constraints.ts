// Finds the sentences in which a user states a constraint. It errs towards finding: a needless pin is one click to remove.

const cues = [
  /\b(?:do not|don['’]?t|never|must(?:n['’]?t)?|should(?: not|n['’]?t)|always|avoid|refrain from|make sure|be sure to|ensure)\b/,
  /\b(?:only|without|at most|at least|no more than|under no circumstances|off[- ]limits|hands off|from now on)\b/,
  /\b(?:not allowed|forbidden|prohibited|may not|has to|have to|needs? to (?:stay|remain)|should (?:stay|remain))\b/,
  /(?:^|[,;:] (?:and |but )?|\b(?:and|but|please) )(?:keep|preserve|stick (?:to|with)|stay|prefer|remember|stop|use|no)\b(?!,)/,
  /\bleave\b.+\b(?:alone|as (?:it is|they are|is)|untouched|unchanged|intact)\b/,
  /\b(?:limit|restrict|confine) (?:your |the |all )?(?:changes?|edits)\b|\bnothing else\b/,
  /^(?:important|note|rule|constraint|requirement)s?\b/,
  // German, French, Spanish and Portuguese, Russian, Chinese, Japanese, Korean.
  /(?<!\p{L})(?:nicht|nie|niemals|immer|keine?n?|jamais|toujours|ne \S+ pas|nunca|siempre|sempre|não|не|никогда|всегда|нельзя)(?!\p{L})/u,
  /不要|不得|不能|禁止|必须|务必|别(?:动|改|删)|ないで|ないこと|必ず|지 마|반드시/,
];

/** These phrases match a cue but state no constraint. */
const remarks =
  /\b(?:i|we) (?:do not|don['’]?t) (?:know|understand|see|think|remember|get|mind|care)\b|\bnever ?mind\b|\bkeep (?:going|at it|it up)\b|^no (?:idea|worries|problem|thanks)\b/g;

const longestPin = 600;
const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });

const fenced = /^[^\S\r\n]*(```|~~~)[\s\S]*?(?:^[^\S\r\n]*\1|(?![\s\S]))/gm;
const bullet = /^\s*(?:[-*•]|\d+[.)])\s+/;

/** How a comment on a diff begins: its file and lines, and then the code that it is about. */
const commentHead = /^([^>\n][^\n]{0,499}:\d+(?:-\d+)?(?: \([^\n]{0,200}\))?(?:\n>[^\n]*)+)\n\n/m;
const mostQuoted = { lines: 3, characters: 160 };

/** Finds a message's constraints. One from a comment on a diff is prefixed with its file, lines and code. */
export function pinsIn(text: string): string[] {
  // The split leaves each head at an odd index, before its comment.
  return text.split(commentHead).flatMap((part, index, parts) => {
    if (index % 2 === 1) return [];
    const [place, ...code] = parts[index - 1]?.split('\n') ?? [];
    const quote = code.slice(0, mostQuoted.lines).map((line) => line.slice(0, mostQuoted.characters).toWellFormed());
    return constraintsIn(part).map((sentence) => (place ? [place, ...quote, sentence].join('\n').trim() : sentence));
  });
}

/** Returns exact quotes, and skips questions, quotations and code. */
export function constraintsIn(text: string): string[] {
  const prose = text.replace(fenced, '').replace(/^[^\S\r\n]*>.*$/gm, '');
  return blocksOf(prose)
    .flatMap((block) => (block.list ? [block.text] : sentencesOf(block.text.replace(bullet, ''))))
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence.length <= longestPin && sentence.length > 5 && statesConstraint(sentence));
}

/** A line that was wrapped in the middle of a sentence stays whole, and so does the list under "Never edit these:". */
function blocksOf(prose: string): { text: string; list: boolean }[] {
  const blocks: { text: string; list: boolean }[] = [];
  const lines = prose.split('\n');
  for (const [index, line] of lines.entries()) {
    const last = blocks.at(-1);
    // A pasted log can be one block, so nothing here may read all of `last` for each line.
    const ending = lines[index - 1]?.trimEnd().slice(-2) ?? '';
    const fits = last && bullet.test(line) && last.text.length + line.length < longestPin;
    if (fits && (last.list || (ending.endsWith(':') && statesConstraint(last.text)))) {
      Object.assign(last, { text: `${last.text}\n${line}`, list: true });
    } else if (last && /[\p{L}\p{N},]$/u.test(ending) && /^\s*\p{Ll}/u.test(line) && !statesConstraint(line)) {
      last.text += `\n${line}`;
    } else blocks.push({ text: line, list: false });
  }
  return blocks;
}

/** The segmenter ends a sentence at every line break, so it is shown the block without them. */
function sentencesOf(block: string): string[] {
  return [...sentences.segment(block.replace(/[\r\n]/g, ' '))].map(({ index, segment }) =>
    block.slice(index, index + segment.length),
  );
}

function statesConstraint(sentence: string): boolean {
  const words = sentence.toLowerCase().replace(/\s+/g, ' ').replace(remarks, '');
  const asksWhy = /^(?:why|how|what|where|when|which|is|are|does|did)\b.*[?？]$/.test(words);
  return !asksWhy && cues.some((cue) => cue.test(words));
}
