// A line such as "// ... rest unchanged" stands for code that the model did not write out, and would replace it.
import { splitLines } from './lines.ts';

const comment = /^(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|[[(](?!\.{3}\w)|(?=\.{3} |…))\s*(.*?)\s*(?:\*+\/\}?|-->|[\])])?$/;
const ellipsis = /^(\.{3}|…)|(\.{3}|…)$/;
const things =
  'code|file|content|function|method|class|implementation|import|logic|line|test|body|component|field|case';
const asItWas = '(unchanged|(the )?same( as before)?|as (before|is|it was)|omitted( for brevity)?|(goes )?here)';
const leftOut = `(the |keep )?(rest|remainder|everything else|(rest of|existing|remaining|previous|original|other|unchanged)( \\w+){0,2} (${things})(e?s)?)`;
const withEllipsis = new RegExp(`^(${leftOut}\\b|rest of\\b|${asItWas}$)`, 'i');
const withoutEllipsis = new RegExp(
  `^(${leftOut} ((is|are|remains?|stays?) )?${asItWas}|rest of (the )?(${things}))$`,
  'i',
);

function isPlaceholder(line: string): boolean {
  const remark = line.length < 200 ? comment.exec(line)?.[1] : undefined;
  if (!remark) return false;
  const words = remark.replace(/[.…()[\]]/g, '').trim();
  return (ellipsis.test(remark) ? withEllipsis : withoutEllipsis).test(words);
}

/** The first placeholder in `added` that the file does not already have. */
export function findPlaceholder(fileText: string, added: string): string | undefined {
  return splitLines(added)
    .map((line) => line.trim())
    .find((line) => isPlaceholder(line) && !fileText.includes(line));
}
