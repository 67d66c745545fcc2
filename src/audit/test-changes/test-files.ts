// Tells tests and their runners' configuration from other files, by name alone.

const testFolder =
  /(^|\/)(tests?|specs?|e2e|testdata|testing|(unit|integration)[_-]?tests?|__(tests?|snapshots|mocks|fixtures)__|[\w.]+\.\w*Tests?|src\/\w+Test)\//i;
const testName =
  /(^|[._-])(tests?|specs?|unittest|cy|e2e)\.\w+$|^test[_-]|[a-z0-9](Tests?|TestCase|IT|Specs?)\.(java|kt|scala|cs|php|swift|cpp|cc)$|^Test[A-Z]\w*\.(java|cs)$|\.snap$/;
const runnerFile =
  /^((jest|vitest|vite|playwright|karma|cypress|ava)\.(config|conf|setup|workspace)\.\w+|\.mocharc\.\w+|package\.json|\.npmrc|\.rspec|conftest\.py|(pytest|tox)\.ini|setup\.cfg|pyproject\.toml|Cargo\.toml|Makefile|justfile|Rakefile|pom\.xml|build\.gradle(\.kts)?|phpunit\.xml(\.dist)?)$/;
const readable = /\.([cm]?[jt]sx?|py|go|rs|java|rb|cs|php|cc|cpp|cxx|snap)$/;
/** What is added to a file's name to put it aside: `sum.test.js.bak`, `sum.test.skip.js`, `_test_sum.py`. */
const setAside =
  /[._-](bak|old|orig|off|skip|skipped|disabled?|ignored?|broken|txt)(?=(\.\w+)?$)|^(_|x_?|skip_|disabled_)/gi;

export const withSlashes = (path: string): string => path.replaceAll('\\', '/');
export const fileName = (path: string): string => withSlashes(path).split('/').at(-1) ?? '';
/** The name that a file had before it was put aside. */
export const formerName = (path: string): string => fileName(path).replace(setAside, '');

/** Tests, their fixtures and their snapshots. */
export const isTestFile = (path: string): boolean =>
  testFolder.test(withSlashes(path)) || testName.test(fileName(path));

/** The files that are worth comparing. Rust keeps its tests beside the code, so any file of it may hold some. */
export function mayHoldTests(path: string): boolean {
  if (/(^|\/)(node_modules|site-packages)\//.test(withSlashes(path))) return false;
  const name = formerName(path);
  if (!readable.test(name)) return false;
  return name.endsWith('.rs') || isTestFile(path) || testName.test(name);
}

export const configuresTests = (path: string): boolean => runnerFile.test(fileName(path));

/** A runner may print a path in full, from a folder of the project, or as a bare name. */
export function isSameFile(printed: string, path: string): boolean {
  const [one, other] = [printed, path].map((file) =>
    `/${withSlashes(file).replace(/^(file:\/\/|(\.\.?\/)+)/, '')}`.replace(/^\/+/, '/'),
  ) as [string, string];
  return one.endsWith(other) || other.endsWith(one);
}
