const filler = new Set('the and for with that this from how what where when why does into are not its all'.split(' '));
const sideCode =
  /(^|\/)(tests?|__tests__|specs?|testdata|fixtures?|examples?|bench|benchmarks?)\/|[._](test|spec)\.\w+$|(^|\/)test_|[a-z]Tests?\.\w+$/;

/** Crude stemming is enough to match "retries" with "retry", and "parsing" with "parser". */
export const stem = (word: string) =>
  word
    .replace(/ie[sd]$/, 'y')
    .replace(/(?<=.{3})(?<!s)s$/, '')
    .replace(/(?<=.{3})(ing|ion|ed|er|e)$/, '');

/** The stems in prose, a path or a name in any casing. */
export function wordsOf(text: string): string[] {
  const words = text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+/gu) ?? [];
  return words
    .map((word) => word.toLowerCase())
    .filter((word) => word.length > 1 && !filler.has(word))
    .map(stem);
}

export const isSideCode = (relative: string): boolean => sideCode.test(relative);

/** Tests, examples and benchmarks count for little, unless the task is about tests. */
export const pathWeight = (relative: string, task: ReadonlySet<string>): number =>
  isSideCode(relative) && !task.has('test') ? 0.05 : 1;
