// Characters that a model confuses with plain ones. Each maps to one character, so columns stay the same.
const kinds = [
  { plain: "'", fancy: /[\u2018-\u201b]/g },
  { plain: '"', fancy: /[\u201c-\u201f]/g },
  { plain: '-', fancy: /[\u2010-\u2015\u2212]/g },
  { plain: ' ', fancy: /[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g },
];

/** Also turns an undecodable byte into U+FFFD, which is how the model saw it. */
export function toPlain(text: string): string {
  if (!/[^\t -~]/.test(text)) return text;
  return kinds.reduce((rest, { plain, fancy }) => rest.replace(fancy, plain), text.toWellFormed());
}

/** If the model made the file's plain characters typographic when quoting, undoes the same in its new text. */
export function straightener(quoted: string, actual: string): (text: string) => string {
  const added = kinds.filter(({ fancy }) => quoted.search(fancy) >= 0 && actual.search(fancy) < 0);
  // A model that curls one kind of quotation mark curls the other too.
  const quotes = added.some(({ plain }) => /['"]/.test(plain)) ? kinds.slice(0, 2) : [];
  const undone = [...added, ...quotes.filter(({ fancy }) => actual.search(fancy) < 0)];
  return (text) => undone.reduce((rest, { plain, fancy }) => rest.replace(fancy, plain), text);
}
