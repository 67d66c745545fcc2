// Text with too little indentation is still found, exactly, inside the file's longer indentation. Replacing it as it
// stands would put the first new line at the file's depth and the others at the model's.
import { indentOf, isBlank, type Lines, type Span } from './lines.ts';

const opensBlock = /([:{([]|=>|\b(do|then))\s*$/;
const closesBlock = /^\s*([)\]}]|<\/|(end|fi|done|esac|else|elif|except|finally)\b)/;
const startsDefinition = /^(@|(async|class|def|export|fn|func|function|pub)\b)/;

/** Whether the later lines of the new text are indented for the file, or relative to their own first line. */
export function judgeExact(lines: Lines, span: Span, old: string[], next: string[]): 'literal' | 'shifted' | 'unclear' {
  const [first = '', ...quotedBelow] = old;
  const [lead = '', ...below] = next;
  const actual = indentOf(lines.at(span.from.line));
  const quoted = indentOf(first);
  if (span.from.column === 0 || isBlank(first) || span.from.column + quoted.length !== actual.length) return 'literal';
  // Other quoted lines that match exactly show that the model knows the real depth.
  if (quotedBelow.some((line) => !isBlank(line) && (quoted === '' || indentOf(line) !== ''))) return 'literal';

  const later = below.filter((line) => !isBlank(line));
  const [second] = later;
  // A removed line would leave its indentation in front of whatever follows.
  if (isBlank(lead)) return quoted !== '' || (old.length > 1 && second === undefined) ? 'shifted' : 'literal';
  if (second === undefined) return indentOf(lead) === quoted || quoted === '' ? 'literal' : 'shifted';

  const depth = indentOf(second);
  const opens = opensBlock.test(lead);
  const inLine = !opens && depth === actual && later.every((line) => line.startsWith(actual));
  if (quoted !== '') return inLine ? 'unclear' : 'shifted';

  if (later.some((line) => /^(\t| {2})/.test(line) && line[0] !== actual[0])) return 'shifted';
  if (closesBlock.test(second) && !opens) return 'literal';
  if (opens && depth.length <= actual.length)
    return depth === actual && closesBlock.test(second) ? 'literal' : 'shifted';
  const outdented = later.find((line) => indentOf(line) === '');
  if (outdented === undefined) return 'literal';
  if (second === below[0] && depth === '') return 'shifted';
  const following = lines.texts.slice(span.to.line + Number(span.to.column > 0)).find((line) => !isBlank(line)) ?? '';
  const leavesBlock = indentOf(following) === '' && !closesBlock.test(following) && startsDefinition.test(outdented);
  return leavesBlock || (!opens && closesBlock.test(outdented) && depth === actual) ? 'literal' : 'unclear';
}
