// Characters that a model confuses with plain ones. Each folds to one character, so columns survive.
const kinds = [
  { plain: "'", fancy: /[\u2018-\u201b]/g },
  { plain: '"', fancy: /[\u201c-\u201f]/g },
  { plain: '-', fancy: /[\u2010-\u2015\u2212]/g },
  { plain: ' ', fancy: /[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g },
];

/** A byte that is not text also folds, to the U+FFFD as which it was shown. */
export function fold(text: string): string {
  if (!/[^\t -~]/.test(text)) return text;
  return kinds.reduce((rest, { plain, fancy }) => rest.replace(fancy, plain), text.toWellFormed());
}

/** Undoes in new text the kinds of curling that the model added when it quoted the file. */
export function straightener(quoted: string, actual: string): (text: string) => string {
  const added = kinds.filter(({ fancy }) => quoted.search(fancy) >= 0 && actual.search(fancy) < 0);
  // One who curls one kind of quotation mark curls the other.
  const quotes = added.some(({ plain }) => /['"]/.test(plain)) ? kinds.slice(0, 2) : [];
  const undone = [...added, ...quotes.filter(({ fancy }) => actual.search(fancy) < 0)];
  return (text) => undone.reduce((rest, { plain, fancy }) => rest.replace(fancy, plain), text);
}
