import { describe, expect, test } from 'vitest';
import { findPlaceholder } from '../../../src/workspace/edits/placeholder.ts';
import { replaceText } from '../../../src/workspace/edits/replace.ts';

const python = 'class A:\n    def f(self):\n        x = 1\n        return x\n\n    def g(self):\n        pass\n';
const guarded = python.replace('        return x', '        if x:\n            return x');
const go = 'func f() {\n\tif a {\n\t\tb()\n\t}\n}\n';

describe('a change to indented lines lands at the depth of the file', () => {
  test.each([
    ['exact', '        return x', '        if x:\n            return x'],
    ['exact from the first word', 'return x', 'if x:\n            return x'],
    ['one level short', '    return x', '    if x:\n        return x'],
    ['with no indentation', 'return x', 'if x:\n    return x'],
    ['too deep', '            return x', '            if x:\n                return x'],
    ['dedented', 'x = 1\nreturn x', 'x = 1\nif x:\n    return x'],
    ['at half the width', '    x = 1\n    return x', '    x = 1\n    if x:\n      return x'],
    ['with tabs', '\t\treturn x', '\t\tif x:\n\t\t\treturn x'],
    ['from the first word, then shifted', 'x = 1\n    return x', 'x = 1\n    if x:\n        return x'],
    [
      'with line numbers',
      '3\t        x = 1\n4\t        return x',
      '3\t        x = 1\n4\t        if x:\n            return x',
    ],
    ['with escaped newlines', 'x = 1\\n        return x', 'x = 1\\n        if x:\\n            return x'],
  ])('%s', (_, old, next) => expect(replaceText(python, old, next).text).toBe(guarded));

  test('spaces become tabs', () => {
    const result = replaceText(go, '    if a {\n        b()', '    if a {\n        for {\n            b()\n        }');
    expect(result.text).toBe('func f() {\n\tif a {\n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n}\n');
    expect(result.loose).toEqual([{ line: 1, tolerances: ['indentation'] }]);
    expect(replaceText('all:\n\tcc a.c\n', '    cc a.c', '    cc a.c\n    ./a').text).toBe('all:\n\tcc a.c\n\t./a\n');
  });

  test('the matched lines outweigh wider steps elsewhere', () => {
    const file = 'f(\n    a,\n    b) {\n  run();\n}\n';
    expect(replaceText(file, '\trun();', '\tif (a)\n\t\trun();').text).toBe(file.replace('run', 'if (a)\n    run'));
  });

  test('among continuation lines, a new level that could take either width is refused, and a plain line lands', () => {
    const file = 'var a = 1,\n    b = 2;\nfunction f() {\n  run();\n}\n';
    for (const deep of ['        ', '\t']) {
      const nested = `${deep}c = {\n${deep}${deep.slice(-4)}d,\n${deep}},\n${deep}b = 2;`;
      expect(replaceText(file, `${deep}b = 2;`, nested).refused).toBe('unclear');
      const plain = replaceText(file, `${deep}b = 2;`, `${deep}c = 3,\n${deep}b = 2;`);
      expect(plain.text).toBe(file.replace('b = 2', 'c = 3,\n    b = 2'));
    }
  });

  test('a removed line takes all of its indentation with it', () => {
    for (const old of ['x = 1\n', '    x = 1\n']) {
      expect(replaceText(python, old, '').text).toBe(python.replace('        x = 1\n', ''));
    }
  });

  test('a definition can follow the last line of a block', () => {
    expect(replaceText(python, 'pass', 'pass\n\ndef h():\n    pass').text).toBe(`${python}\ndef h():\n    pass\n`);
  });
});

describe("the model's slips are not written back", () => {
  test.each([
    ['missing trailing space', 'a(1)  \nb(2)\t\nc\n', 'a(1)\nb(2)\nc', 'a(1)\nb(3)\nc', 'a(1)  \nb(3)\t\nc\n'],
    ['added trailing space', 'a\nb\n', 'a \nb ', 'a \nnew \nb ', 'a\nnew\nb\n'],
    ['straightened quotes', 'say(“a” – 1)\n', 'say("a" - 1)', 'say("a" - 2, "b")', 'say(“a” – 2, "b")\n'],
    ['curled quotes', 'say("a")\n', 'say(“a”)', 'say(“a”, ‘b’)', `say("a", 'b')\n`],
    ['escaped quotes', 'say("a")\nend\n', 'say(\\"a\\")\nend', 'say(\\"b\\")\nend', 'say("b")\nend\n'],
    ['a newline that the file lacks', 'a\nb', 'b\n', 'c\nd\n', 'a\nc\nd'],
  ])('%s', (_, file, old, next, expected) => expect(replaceText(file, old, next).text).toBe(expected));
});

describe('refused', () => {
  test.each([
    ['a similar line', python, '        return y', 'z', 'no-match'],
    ['other spacing inside a line', python, 'x=1', 'z', 'no-match'],
    ['a missing line', python, 'def f(self):\n        return x', 'z', 'no-match'],
    ['a number that is data', '500: "gone",\n', '404: "gone",', '404: "lost",', 'no-match'],
    ['part of a word', '\tcounter += 1\n', '  count', '  sum', 'no-match'],
    ['blank text', 'a\n\nb\n', '  \n', 'z', 'no-match'],
    ['the second half of a GBK character', '\udcb1\\x\n', '\\x', 'y', 'no-match'],
    ['two exact places', python, 'def', 'z', 'ambiguous'],
    ['overlapping places', 'aaa\n', 'aa', 'b', 'ambiguous'],
    ['places that differ in their endings', 'a\nb\na\r\nb\r\n', 'a\nb', 'z', 'ambiguous'],
    ['two loose places', '  a\n    a\n', '\ta', '\tb', 'ambiguous'],
    ['flattened structure', python, 'def f(self):\nx = 1', 'def f(self):\ny = 2\nx = 1', 'unclear'],
    ['a line that may or may not leave its block', python, 'x = 1', 'x = 1\n\ny = 2', 'unclear'],
    ['escapes with two readings', 'say("a")\n', 'say(\\"a\\")', 'say(\\"a\\n\\")', 'unclear'],
  ])('%s', (_, file, old, next, refused) => expect(replaceText(file, old, next).refused).toBe(refused));
});

test('an exact match wins over a loose one', () => {
  expect(replaceText('\ta\n  a\n', '\ta', '\tb')).toEqual({ text: '\tb\n  a\n', loose: [], places: 1 });
});

test.each([
  ['// ... rest unchanged', true],
  ['# ... existing code ...', true],
  ['/* rest of the file remains the same */', true],
  ['{/* ... other components ... */}', true],
  ['<!-- existing content here -->', true],
  ['... rest of the function', true],
  ['// (rest unchanged)', true],
  ['...', false],
  ['...rest', false],
  ['[...rest]', false],
  ['# Loading...', false],
  ['// The rest of the file is parsed lazily.', false],
  ['// Other cases are handled by the caller.', false],
])('%s is a placeholder: %s', (line, lazy) => {
  expect(findPlaceholder('', `a\n  ${line}\nb`)).toBe(lazy ? line : undefined);
  expect(findPlaceholder(line, line)).toBeUndefined();
});
