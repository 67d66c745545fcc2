// Makes edits and garbles them. Nothing here comes from the matcher: the expected text is the ungarbled edit's.
const indentOf = (line) => /^[ \t]*/.exec(line)[0];
const filled = (line) => line.trim() !== '';
const each = (change) => (line) => (filled(line) ? change(line) : line);
const without = (rows, sign) => rows.filter((row) => row.sign !== sign).map((row) => row.text);
export const oldOf = (rows) => without(rows, '+');
export const newOf = (rows) => without(rows, '-');

/** Each gives the rows that stand for one line of the file, or nothing if it does not suit that line. */
const changes = [
  (text) => /[a-z]{3}/.test(text) && [`-${text}`, `+${text.replace(/[a-z]{3,}/, '$&Renamed')}`],
  (text) => [`-${text}`],
  (text) => [`+${indentOf(text)}trace("step - one", $value)`, ` ${text}`],
  (text, unit) => [` ${text}`, `+${indentOf(text)}${/[:{([]$/.test(text) ? unit : ''}count(1)`],
  (text, unit) => [
    `-${text}`,
    `+${indentOf(text)}if (ready) {`,
    `+${indentOf(text)}${unit}${text.trimStart()}`,
    `+${indentOf(text)}}`,
  ],
  (text, unit) => [`+${indentOf(text)}if missing:`, `+${indentOf(text)}${unit}return 'none'`, '+', ` ${text}`],
];

const levels = (line, unit, to) =>
  line.replace(new RegExp(`^(${unit})+`), (run) => to.repeat(run.length / unit.length));

/** Slips that leave the meaning plain. `line` garbles each line, old and new alike; `text` garbles an edit's strings. */
export const sloppy = {
  none: {},
  'LF for CRLF': { ending: '\r\n' },
  'trailing space added': { line: () => each((line) => `${line} `) },
  'trailing space dropped': { padFile: true, line: () => (line) => line.trimEnd() },
  'one level deeper': { line: ({ unit }) => each((line) => unit + line) },
  'one level shallower': {
    needs: ({ margin, unit }) => margin.startsWith(unit),
    line: ({ unit }) => each((line) => line.slice(unit.length)),
  },
  'dedented to the margin': { line: ({ margin }) => each((line) => line.slice(margin.length)) },
  'another width': {
    needs: ({ unit }) => unit !== '\t',
    line: ({ unit }) => each((line) => levels(line, unit, unit === '  ' ? '    ' : '  ')),
  },
  'tabs and spaces swapped': { line: ({ unit }) => each((line) => levels(line, unit, unit === '\t' ? '    ' : '\t')) },
  'curled quotes': {
    line: () => (line) =>
      line
        .replace(/"(?=\w)/g, '“')
        .replaceAll('"', '”')
        .replaceAll("'", '’'),
  },
  'long dashes': { line: () => (line) => line.replaceAll(' - ', ' – ') },
  'escaped quotes': { line: () => (line) => line.replaceAll('"', '\\"') },
  'escaped twice': { text: (text) => JSON.stringify(text).slice(1, -1) },
  'line numbers': { numbered: true },
  'CRLF, tabs and trailing space': {
    ending: '\r\n',
    line: ({ unit }) => each((line) => `${levels(line, unit, unit === '\t' ? '  ' : '\t')} `),
  },
};

const middleOf = (rows) =>
  rows.findIndex((row, i) => i > 0 && i < rows.length - 1 && row.sign === ' ' && /\w/.test(row.text));
const withText = (rows, i, text) => rows.with(i, { ...rows[i], text });

/** Each spoils an edit so that applying it anywhere would be a guess. */
export const hopeless = {
  'a misquoted word': (rows) => {
    const i = rows.findIndex((row) => row.sign !== '+' && /[a-z]{3}/.test(row.text));
    return i >= 0 && withText(rows, i, rows[i].text.replace(/([a-z])([a-z]{2})/, '$1q$2'));
  },
  'a line left out': (rows) => middleOf(rows) > 0 && rows.toSpliced(middleOf(rows), 1),
  'an invented line': (rows) => rows.toSpliced(1, 0, { sign: ' ', text: `${indentOf(rows[0].text)}validate(input)` }),
  'a lazy placeholder': (rows) => [...rows, { sign: '+', text: '// ... rest of the code unchanged ...' }],
  'several places': (rows) => rows,
  'several places, shifted': (rows) => rows.map((row) => ({ ...row, text: each((line) => `\t ${line}`)(row.text) })),
};

/** In how many places the lines stand, whatever their indentation. For an edit, they may start and end inside a line. */
function places(lines, old, tool) {
  const flat = (some) => some.map((line) => line.trim()).join('\n');
  const [text, wanted] = [`\n${flat(lines)}\n`, tool === 'edit' ? flat(old) : `\n${flat(old)}\n`];
  const first = text.indexOf(wanted);
  return first < 0 ? 0 : first === text.lastIndexOf(wanted) ? 1 : 2;
}

/** One case of the given kind at a random place, or undefined if that place does not suit it. */
export function makeCase(source, kind, tool, below) {
  const slip = sloppy[kind] ?? {};
  const at = below(source.length);
  const [start, end] = [Math.max(0, at - below(4)), Math.min(source.length, at + 1 + below(4))];
  if (![start, at, end - 1].every((line) => filled(source[line]))) return undefined;
  const lines = slip.padFile ? source.map((line, i) => (i % 2 && i !== at ? `${line}  ` : line)) : source;
  // The block that the line is in shows how the file indents there.
  const own = indentOf(lines[at]);
  const parent = lines.slice(0, at).findLast((line) => filled(line) && indentOf(line).length < own.length);
  const unit = parent && own.slice(indentOf(parent).length);
  if (!['\t', '  ', '    '].includes(unit) || own.replaceAll(unit, '') !== '') return undefined;

  const changed = changes[below(changes.length)](lines[at], unit);
  if (!changed) return undefined;
  const context = (from, to) => lines.slice(from, to).map((line) => ` ${line}`);
  const meant = [...context(start, at), ...changed, ...context(at + 1, end)].map((row) => ({
    sign: row[0],
    text: row.slice(1),
  }));
  const file = (some) => some.map((line) => line + (slip.ending ?? '\n')).join('');
  const before = file(lines);

  if (hopeless[kind]) {
    const rows = hopeless[kind](meant);
    const needed = kind.startsWith('several') ? 2 : kind === 'a lazy placeholder' ? 1 : 0;
    if (!rows || places(lines, oldOf(rows), needed === 2 ? 'apply_patch' : tool) !== needed) return undefined;
    // Of several places, one that alone is quoted exactly is no guess.
    const exact = `\n${before}`.split(`\n${oldOf(rows).join('\n')}\n`).length - 1;
    return needed === 2 && exact === 1 ? undefined : { before, rows };
  }

  const margin = meant
    .map(({ text }) => text)
    .filter(filled)
    .map(indentOf)
    .sort((a, b) => a.length - b.length)[0];
  const shared = meant.every(({ text }) => !filled(text) || text.startsWith(margin));
  if (places(lines, oldOf(meant), tool) !== 1 || !shared || slip.needs?.({ margin, unit }) === false) return undefined;
  const garble = slip.line?.({ unit, margin }) ?? ((line) => line);
  let number = start + 1;
  const rows = meant.map(({ sign, text }) => {
    const prefix = slip.numbered && sign !== '+' ? `${number++}\t` : '';
    return { sign, text: prefix + garble(text) };
  });
  // A slip that shows only in the new text cannot be told from what the model wanted to write.
  if (slip.line && oldOf(rows).join('\n') === oldOf(meant).join('\n')) return undefined;
  if (slip.text && (tool !== 'edit' || !/["\\\n\t]/.test(oldOf(meant).join('\n')))) return undefined;
  return { before, rows, wrap: slip.text, expected: file(lines.toSpliced(start, end - start, ...newOf(meant))) };
}
