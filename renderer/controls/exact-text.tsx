/** Characters that draw nothing or reorder their neighbours. Tabs and line feeds show as themselves. */
const hidden = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

const codeOf = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;

/** Shows invisible characters as their codes, so that a command or a path cannot pass for another. */
export function ExactText({ text }: { text: string }) {
  let offset = 0;
  return text.split(hidden).map((piece, index) => {
    offset += piece.length;
    return index % 2 === 0 ? (
      piece
    ) : (
      <span key={offset} className="hidden-character">
        {codeOf(piece)}
      </span>
    );
  });
}

export const ExactCode = ({ text, ...props }: { text: string; className?: string; title?: string }) => (
  <code {...props}>
    <ExactText text={text} />
  </code>
);
