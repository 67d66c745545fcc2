// Makes a piece of a file, as a diff shows it, whole enough to parse.

const closers: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const bracketOrText = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\/\/.*|[()[\]{}]/g;

/** Drops the brackets that close what the excerpt does not show, and closes what it leaves open. */
export function completed(excerpt: string, grammar: string): string {
  const open: string[] = [];
  const text = excerpt.replace(bracketOrText, (token) => {
    const closer = closers[token];
    if (closer) open.push(closer);
    if (closer || token.length > 1) return token;
    return open.at(-1) === token && open.pop() ? token : ' ';
  });
  const ends = open.reverse().join('');
  if (grammar === 'python') return `${text.trimEnd()}${ends}`.replace(/:$/, ': pass');
  if (grammar !== 'ruby') return `${text}\n${ends}`;
  // Ruby's blocks end with a word, which stands at the depth of the line that began them.
  const depths: number[] = [];
  const lines = text.split('\n').map((line) => {
    const depth = line.search(/\S/);
    if (/^\s*end\b/.test(line)) return depths.at(-1) === depth && depths.pop() !== undefined ? line : '';
    if (/\bdo( \|.*\|)?\s*$|^\s*(def|class|module|if|unless|begin|case|while)\b/.test(line)) depths.push(depth);
    return line;
  });
  return `${lines.join('\n')}${ends}${'\nend'.repeat(depths.length)}`;
}
