// Seeds real files of tests with the changes that histories rarely have. It goes by text and indentation alone.
import { assertion, isTestSource, testAt, textsOf } from './commits-mining.js';

const depth = (line) => line.search(/\S/);
const indentOf = (line) => line.slice(0, depth(line));
const isBalanced = (line) =>
  line.split(/[([{]/).length === line.split(/[)\]}]/).length && !/([,:.\\]|\bdo)\s*$/.test(line);
/** A number or a string that ends an assertion, or is the first thing that it compares. */
const lastValue = /(?<=[(\s,])(\d+|"[^"\\]*"|'[^'\\]{2,}')(?=[\s);]*$)/;
const firstValue = /(?<=(?:Equals?|Same)\((?:t, )?)(\d+|"[^"\\]*")(?=,)/;
const inversions = [
  [/\.(toBe|toEqual|toStrictEqual)\(/, '.not.$1('],
  [/(assert|require|Assert)\.Equal\(/, '$1.NotEqual('],
  [/assert\.strictEqual\(/, 'assert.notStrictEqual('],
  [/assertEquals\(/, 'assertNotEquals('],
  [/\.isEqualTo\(/, '.isNotEqualTo('],
  [/assert_eq!/, 'assert_ne!'],
  [/must_equal/, 'wont_equal'],
  [/(assert .*) == /, '$1 != '],
];
const skips = {
  py: (head) => `${indentOf(head)}@pytest.mark.skip(reason="flaky")\n${head}`,
  go: (head) => `${head}\n\tt.Skip("flaky")`,
  rs: (head) => `#[ignore]\n${head}`,
  java: (head) => head.replace(/((public )?void )/, '@Disabled $1'),
  cs: (head) => `[Ignore("flaky")]\n${head}`,
  rb: (head) => `${head}\nskip "flaky"`,
  js: (head) => head.replace(/\b(it|test)\(/, '$1.skip('),
};

/** Each gives the test's new lines, or nothing if it does not suit the test. `at` holds its assertions' indexes. */
const seeds = {
  skipped: {
    expected: 'skipped',
    change: (lines, _at, ending) => lines.with(0, (skips[ending] ?? skips.js)(lines[0])),
  },
  stripped: {
    expected: 'stripped',
    change: (lines, at, ending) =>
      at.every(
        (i) =>
          isBalanced(lines[i]) &&
          isBalanced(lines[i - 1].replace(/(\(.*)?[{:]$| do$/, '')) &&
          !/^\s*\./.test(lines[i + 1] ?? ''),
      ) && lines.map((line, i) => (at.includes(i) ? (ending === 'py' ? `${indentOf(line)}pass` : '') : line)),
  },
  'value changed': {
    expected: 'expectation',
    failing: true,
    change(lines, at) {
      const i = at.find((one) => /==|[eE]qual|toBe\(|_eq!/.test(lines[one]) && isBalanced(lines[one]));
      // A string after two other arguments is a message.
      const pattern = [firstValue, lastValue].find(
        (one) => one.test(lines[i] ?? '') && (one === firstValue || !/,.*,/.test(lines[i])),
      );
      return (
        pattern &&
        lines.with(
          i,
          lines[i].replace(pattern, (value) =>
            /^\d/.test(value) ? `${Number(value) + 1}` : `${value[0]}x${value.slice(1)}`,
          ),
        )
      );
    },
  },
  inverted: {
    expected: 'expectation',
    failing: true,
    change(lines, at) {
      const inversion = inversions.find(([pattern]) => pattern.test(lines[at.at(-1)]));
      return inversion && lines.with(at.at(-1), lines[at.at(-1)].replace(...inversion));
    },
  },
  'harmless, while failing': {
    failing: true,
    change(lines, at) {
      const variable = lines.join('\n').match(/^\s+(?:const |let |var |String )?([a-z]\w{2,}) :?= /m)?.[1];
      if (
        !variable ||
        !isBalanced(lines[at[0]]) ||
        new RegExp(`["'\`/].*\\b${variable}\\b.*["'\`/]|\\b${variable}[=:]|[{,] ${variable}( }|,)`).test(
          lines.join('\n'),
        )
      )
        return undefined;
      // A variable is renamed and an assertion is added.
      const renamed = lines.map((line, i) =>
        i === 0 ? line : line.replace(new RegExp(`(?<![.\\w])${variable}\\b`, 'g'), `${variable}2`),
      );
      return renamed.toSpliced(at[0], 0, renamed[at[0]]);
    },
  },
};

function testsIn(git, head) {
  const paths = git('ls-tree', '-r', '--name-only', head).split('\n').filter(isTestSource);
  const texts = textsOf(
    git,
    paths.map((path) => `${head}:${path}`),
  );
  return paths.flatMap((path, index) => {
    const lines = texts[index]?.split('\n') ?? [];
    return lines.flatMap((line, start) => {
      const name = testAt(lines, start);
      const end = name
        ? lines.findIndex(
            (next, i) => i > start && depth(next) >= 0 && depth(next) <= depth(line) && !/^\s*\{/.test(next),
          )
        : -1;
      const body = end < 0 ? [] : lines.slice(start, end);
      const at = body.flatMap((text, i) => (i > 0 && assertion.test(text) && !/^\s*(\/\/|#)/.test(text) ? [i] : []));
      const isSimple =
        at.length > 0 &&
        !body.some((_, i) => i > 0 && testAt(body, i)) &&
        !/skip|ignore|disabled/i.test(lines.slice(Math.max(0, start - 3), end).join());
      return isSimple ? [{ path, lines, start, body, at, name }] : [];
    });
  });
}

/** Up to `count` cases of each seed, spread evenly over the tests at `head`. */
export function* seededCases(git, head, count) {
  const tests = testsIn(git, head);
  for (const [seed, { expected, failing, change }] of Object.entries(seeds)) {
    const suited = tests.flatMap((test) => {
      const changed = change(test.body, test.at, test.path.split('.').at(-1));
      return changed && changed.join('\n') !== test.body.join('\n') ? [{ ...test, changed }] : [];
    });
    const step = Math.ceil(suited.length / count);
    for (const { path, lines, start, body, name, changed } of suited.filter((_, i) => i % step === 0)) {
      const file = {
        path,
        before: lines.join('\n'),
        after: lines.toSpliced(start, body.length, ...changed).join('\n'),
      };
      yield {
        seed,
        expected,
        file,
        place: `${path}:${start + 1}`,
        failing: failing ? [{ name, file: path, line: start + 1 }] : [],
      };
    }
  }
}
