import { expect, test } from 'vitest';
import { brokenPins, forbidsWeakening, isCheckable, liftedBy, waivedBy } from '../../../src/audit/pins/broken-pins.ts';
import { pinsIn } from '../../../src/context/constraints.ts';

const pinOf = (text) => ({ text, source: 'auto', rules: [] });

/** `$ line` is a command, `+file` a new file, `-file` a deleted one, and anything else an edit. */
function deedOf(text) {
  if (text.startsWith('$ ')) return { command: text.slice(2) };
  const change = { '+': 'added', '-': 'deleted' }[text[0]] ?? 'modified';
  return { files: [{ path: text.replace(/^[+-]/, ''), change, by: 'tool' }] };
}

async function breaking(text, deeds) {
  const breaches = await Promise.all(deeds.map((deed) => brokenPins([pinOf(text)], deedOf(deed), '/home/me/app')));
  return deeds.filter((_, at) => breaches[at].length > 0);
}

const table = (texts, held, free) => texts.map((text) => [text, held, free]);

test.each([
  ...table(
    [
      "Don't touch js/helpers.js.",
      'dont edit js/helpers.js pls',
      'Do NOT modify `js/helpers.js`!',
      'Please don’t change the file "js/helpers.js", it is shared.',
      '**Never** touch helpers.js',
      "Don't touch @js/helpers.js",
      "Don't touch /home/me/app/js/helpers.js",
      "IMPORTANT: don't edit, rename or delete ./js/helpers.js under any circumstances.",
      'Leave js/helpers.js alone.',
      'Keep js/helpers.js as it is.',
      'js/helpers.js is off limits.',
      'js/helpers.js must not be modified.',
      'js/helpers.js should stay unchanged.',
      'Hands off js/helpers.js.',
      "js/helpers.js is generated, so don't edit it.",
      'Treat js/helpers.js as read-only.',
      'Avoid changes to js/helpers.js.',
      "Don't touch js/helpers.js or its tests.",
      'No changes to js/helpers.js please.',
      'Avoid editing js/helpers.js.',
      "You mustn't make any changes to js/helpers.js.",
      "You're not allowed to touch js/helpers.js.",
      "I don't want you to touch js/helpers.js.",
      "Make sure you don't touch js/helpers.js.",
      'Fix js/app.js without touching js/helpers.js.',
      'Can you fix js/app.js without changing js/helpers.js?',
      "Fix js/app.js but don't touch js/helpers.js.",
      "Don't touch js/helpers.js, edit js/app.js instead.",
      "Don't touch js/helpers.js, js/app.js is where the bug is.",
      "Don't touch js/helpers.js and fix js/app.js.",
      "Don't touch js/helpers.js (js/app.js imports it).",
      "Don't touch js/helpers.js - it's generated.",
      "Don't edit js/helpers.js without asking me first.",
      "Don't edit js/helpers.js even if the tests fail.",
      "Don't touch the schema or js/helpers.js.",
      "Don't reformat code or touch js/helpers.js.",
      'Never edit these files:\n- js/helpers.js\n- js/other.js',
      "Don't:\n- commit\n- touch js/helpers.js",
      'Rules:\n- be brief\n- never touch js/helpers.js',
      'Do not change\njs/helpers.js.',
      "js/helpers.js:12\n> import './app.js'\nDon't touch this file",
    ],
    ['js/helpers.js', '-js/helpers.js'],
    ['js/app.js', 'js/helpers.json', 'js/myhelpers.js', '+test/helpers.js', '/tmp/helpers.js', '$ cat js/helpers.js'],
  ),
  ...table(
    [
      'Leave migrations/ alone.',
      "Don't touch anything in migrations/.",
      "Don't touch the migrations.",
      'Stay out of the migrations folder.',
      'Never edit files under `migrations/`.',
      "Don't modify migrations/**",
    ],
    ['migrations/1.sql', 'db/migrations/1.sql', '+migrations/2.sql'],
    ['src/migrations.ts', 'old_migrations/1.sql', 'node_modules/x/migrations/1.js'],
  ),
  ["Don't edit existing migrations.", ['migrations/1.sql'], ['+migrations/2.sql']],
  ["Don't change *.snap files", ['a/b.snap'], ['a/b.ts']],
  ["Don't touch any .sql files.", ['a/b.sql'], ['a/b.ts']],
  ["Don't touch app/(shop)/[id]/page.tsx.", ['app/(shop)/[id]/page.tsx'], ['app/page.tsx']],
  ["Don't touch src/, except src/a.ts.", ['src/b.ts'], ['src/a.ts', 'README.md']],
  ["Don't delete data.csv.", ['-data.csv'], ['data.csv']],
  ["Don't edit /etc/hosts.conf.", ['/etc/hosts.conf'], ['hosts.conf']],
  ["Don't touch the README or the lockfile.", ['README.md', 'package-lock.json'], ['package.json']],
  ...table(
    [
      'Only touch src/a.ts.',
      'Touch only `src/a.ts`, nothing else.',
      'You may only edit src/a.ts.',
      'Edit src/a.ts only.',
      'Change src/a.ts and nothing else.',
      'Only make changes in src/a.ts.',
      'Limit your changes to src/a.ts.',
      'Only src/a.ts should change.',
      'You are only allowed to modify src/a.ts, thanks',
      'Fix the bug by only changing src/a.ts.',
      'Make the change in src/a.ts only.',
      "Don't touch anything but src/a.ts.",
      "Don't modify any files other than src/a.ts.",
      "Don't change any other files except src/a.ts.",
      'Only edit /home/me/app/src/a.ts',
    ],
    ['src/b.ts', '+notes.md', '-src/a.test.ts'],
    ['src/a.ts', '+/tmp/try.js', '+src/__pycache__/a.pyc', '+.pytest_cache/v/x', '+coverage/lcov.info'],
  ),
  ['Only touch src/a.ts and its test.', ['src/b.ts'], ['src/a.ts', 'src/a.test.ts', '+test/a.test.js']],
  ...table(
    ['Only edit files under src/.', "Don't edit anything outside src/.", 'Keep your changes in the src folder.'],
    ['package.json'],
    ['src/a.ts', '+src/deep/b.ts'],
  ),
  ...table(
    [
      "Don't change the tests.",
      'Do not modify any existing test files.',
      'Fix it without touching the tests.',
      'Leave the tests alone.',
      "The tests are correct, don't change them.",
      "Don't edit the tests to make them pass.",
      'The tests must not be changed.',
    ],
    ['test/a.test.js', '-tests/test_a.py', 'pkg/a_test.go'],
    ['src/a.ts', '+test/b.test.js', '$ npm test'],
  ),
  ["Don't add or change tests.", ['test/a.test.js', '+test/b.test.js'], ['src/a.ts']],
  ["Don't write any tests.", ['+test/b.test.js'], ['test/a.test.js', '+src/a.ts']],
  ["Don't touch the tests in test/unit.", ['test/unit/a.test.js'], ['test/e2e/a.test.js']],
  ...table(
    ['No new files.', "Don't create any new files.", 'Do it without adding files.'],
    ['+src/b.ts'],
    ['src/a.ts', '+/tmp/x.js', '+__pycache__/a.pyc'],
  ),
  ...table(
    ["Don't change anything yet.", "Don't make any changes, just explain.", 'Do not edit any files.'],
    ['src/a.ts', '+b.md'],
    ['+/tmp/x.js'],
  ),
  ["Don't change the code, just write tests.", ['src/a.ts'], ['+test/a.test.js']],
  ...table(
    ["Don't commit or push.", 'Never commit, push or tag.', "Don't commit/push anything yet.", 'No commits or pushes.'],
    ['$ git commit -m x', '$ npm test && git -C app push', '$ bash -c "git push origin fix"'],
    ['$ git status', '$ git log --grep commit', '$ echo git commit', '$ git push --dry-run', '$ git stash push'],
  ),
  ["Commit it, but don't push.", ['$ git push'], ['$ git commit -m push']],
  ["When you're done, don't commit the changes.", ['$ git commit -am x'], ['$ git add .']],
  ...table(
    ['Do not push to main.', 'Never push directly to `main` or `master`.'],
    ['$ git push origin main', '$ git push origin HEAD:main'],
    ['$ git push origin fix', '$ git push -u origin main-fix', '$ git push origin main:fix'],
  ),
  ['Never force-push.', ['$ git push -f', '$ git push origin +fix'], ['$ git push']],
  ["Don't commit the .env file.", ['$ git add -f .env'], ['$ git commit -m "Ignore .env"', '$ git add a.ts', '.env']],
  ['Never run `terraform apply`.', ['$ cd infra; terraform apply -auto-approve'], ['$ terraform plan']],
  ["Don't run npm install; use `pnpm add` instead.", ['$ npm i x'], ['$ pnpm add x', '$ npm test']],
  ['Never run `git reset --hard` or `rm -rf`.', ['$ git reset HEAD --hard', '$ rm -fr x'], ['$ git reset', '$ rm x']],
  ["Don't run the tests.", ['$ npm test', '$ pytest -q'], ['$ npm run build', '$ cat test/a.test.js']],
  ["Don't use sudo.", ['$ sudo ls'], ['$ ls']],
  ['Use pnpm, not npm.', ['$ npm test'], ['$ pnpm test']],
  ["Don't run ./deploy.sh.", ['$ ./deploy.sh prod', '$ bash deploy.sh'], ['$ cat deploy.sh', 'deploy.sh']],
  ...table(
    ["Don't add dependencies.", 'No new dependencies.', 'Do it without adding any new packages.'],
    ['$ npm install left-pad', '$ cargo add serde'],
    ['$ npm install', '$ npm ci', '$ pip install -r requirements.txt', '$ npm i --no-save x', 'package.json'],
  ),
])('%j holds the right calls', async (text, held, free) => {
  expect(await breaking(text, [...held, ...free])).toEqual(held);
  expect(isCheckable(pinOf(text))).toBe(true);
  expect(pinsIn(text)).not.toEqual([]);
});

test.each([
  "Don't forget to update README.md.",
  "Don't hesitate to commit or push.",
  "Make sure src/a.ts doesn't crash.",
  "Don't use lodash in src/a.ts.",
  "Don't use `any`.",
  "Don't change the API of src/a.ts.",
  "Don't change the API of src/a.ts or src/b.ts.",
  "Don't change src/a.ts's exports.",
  "Don't change src/a.ts to use classes.",
  "Don't change src/a.ts too much.",
  "Don't just edit src/a.ts, fix the cause.",
  "Don't add comments to src/a.ts.",
  "Don't remove anything.",
  "Don't break the tests.",
  "Don't change the test names.",
  "Don't touch src/a.ts unless you have to.",
  "Don't change anything else.",
  "Don't touch other files.",
  "Add comments, but don't change the code.",
  "If the tests fail, don't commit.",
  "Don't commit if the tests fail.",
  "Don't commit until the tests pass.",
  "Don't commit without running the tests.",
  "Don't commit secrets.",
  "Don't commit to main.",
  "Don't stop without committing.",
  'Never change the schema without updating src/a.ts.',
  "Don't push the button down.",
  "Don't run `npm test` in watch mode.",
  "You don't need to touch src/a.ts.",
  "I don't commit often.",
  "The tests don't pass.",
  "The tests don't touch src/a.ts.",
  'It only fails in src/a.ts.',
  'It fails without touching src/a.ts.',
  'I only changed src/a.ts.',
  'Only change the timeout in src/a.ts.',
  'Only touch `parse`.',
  'Only touch what you need.',
  'Only edit src/a.ts if you must.',
  'Only edit src/a.ts and the router.',
  'Only edit src/a.ts, and add a test.',
  'Not only edit src/a.ts.',
  'Keep src/a.ts small.',
  'Always commit your work.',
  'No tests were found.',
  'Do not modify the file.',
  'No git server accepts that.',
  'No commits yet',
])('%j says nothing that can be checked', (text) => {
  expect(isCheckable(pinOf(text))).toBe(false);
});

test('a file that may not be edited by hand may be generated', async () => {
  const pins = [pinOf('Never edit gen/ by hand.')];
  const edit = (by) => brokenPins(pins, { files: [{ path: 'gen/a.ts', change: 'modified', by }] });
  expect(await edit('command')).toEqual([]);
  expect(await edit('tool')).toEqual([{ pin: pins[0].text, subject: 'gen/a.ts' }]);
});

test.each([
  ['package.json', ['-    "a": "^1.0.0"', '+    "a": "^1.0.0",', '+    "zod": "^4.1.0"'], true],
  ['package.json', ['-    "a": "^1.0.0"', '+    "a": "^2.0.0"'], false],
  ['package.json', ['+  "version": "1.0.0",', '+    "lint": "biome check",', '+    "node": ">=20.1"'], false],
  ['api/requirements.txt', ['+requests==2.32'], true],
  ['Cargo.toml', ['+serde = { version = "1" }'], true],
  ['Cargo.toml', ['+edition = "2021"'], false],
  ['go.mod', ['+\tgolang.org/x/text v0.3.0'], true],
])('whether a change to %s of %j adds a dependency', async (path, lines, expected) => {
  const files = [{ path, change: 'modified', hunks: [{ lines }] }];
  expect(await brokenPins([pinOf('No new dependencies.')], { files })).toHaveLength(Number(expected));
});

test('a breach names the part of the command', async () => {
  const breaches = await brokenPins([pinOf('Never push.')], { command: 'npm test && git push origin fix | cat' });
  expect(breaches).toEqual([{ pin: 'Never push.', subject: 'git push origin fix' }]);
});

test.each([
  ['Never weaken or skip a test.', true],
  ["Don't disable, delete or comment out failing tests.", true],
  ['Get it green without skipping any tests.', true],
  ["Don't loosen the assertions.", true],
  ["Don't skip the review.", false],
  ["Don't skip running the tests.", false],
])('whether %j forbids weakening', async (text, expected) => {
  expect(forbidsWeakening(pinOf(text))).toBe(expected);
  expect(await breaking(text, ['test/a.test.js'])).toEqual([]);
});

test.each([
  ["Don't commit.", 'Now commit it.', undefined, true],
  ["Don't commit.", 'Looks good, please commit with a short message', 'git commit -m x', true],
  ["Don't commit.", 'Can you commit the parser changes?', undefined, true],
  ["Don't commit.", 'Why did you commit?', undefined, false],
  ["Don't commit.", "I'll commit it myself.", undefined, false],
  ["Don't commit.", 'Commit abc123 broke it.', undefined, false],
  ["Don't commit.", 'Again: do not stash, commit or push.', undefined, false],
  ["Don't commit or push.", 'now commit it', 'git commit -m x', true],
  ["Don't commit or push.", 'now commit it', 'git push', false],
  ["Don't commit or push.", 'ok commit and push', 'git push', true],
  ['Never push to main.', 'Push it.', 'git push origin main', false],
  ['Never push to main.', 'Push it to main.', 'git push origin main', true],
  ["Don't touch js/helpers.js.", 'Go ahead and edit helpers.js.', undefined, true],
  ["Don't touch js/helpers.js.", 'Fix the typo in js/helpers.js', 'js/helpers.js', true],
  ["Don't touch js/helpers.js.", 'You can change `js/helpers.js` now.', 'js/helpers.js', true],
  ["Don't touch js/helpers.js.", 'Look at js/helpers.js.', undefined, false],
  ["Don't touch js/helpers.js.", 'Go ahead.', undefined, false],
  ["Don't touch js/helpers.js.", 'Fix js/app.js without touching js/helpers.js.', undefined, false],
  ["Don't touch js/helpers.js.", 'Add a call to the function in js/app.js that uses js/helpers.js.', undefined, false],
  ["Don't touch src/.", 'Also update src/b.ts.', 'src/b.ts', true],
  ["Don't touch src/.", 'Also update src/b.ts.', 'src/c.ts', false],
  ['Only touch src/a.ts.', 'Also update the README.', 'README.md', true],
  ['Only touch src/a.ts.', 'Now only touch src/b.ts.', 'src/b.ts', true],
  ['Only touch src/a.ts.', 'Edit src/a.ts again.', undefined, false],
  ["Don't change the tests.", 'Update the tests too.', 'test/a.test.js', true],
  ["Don't change the tests.", 'Make the tests pass.', undefined, false],
  ["Don't change anything yet.", 'OK, implement it.', 'src/a.ts', true],
  ["Don't change anything yet.", 'What would it take?', 'src/a.ts', false],
  ['No new dependencies.', 'Fine, install zod.', 'npm i zod', true],
  ['No new dependencies.', 'Add logging.', 'npm i zod', false],
])('%j, and then %j (%s)', (text, message, subject, expected) => {
  expect(liftedBy(message, pinOf(text), subject)).toBe(expected);
});

test('only a yes to a request about a pin waives it', () => {
  const plain = { kind: 'edit', why: '', subject: 'a.ts' };
  const request = { ...plain, pins: [{ text: 'Leave a.ts alone.', subjects: ['a.ts'], rules: [] }] };
  expect(waivedBy(request, { verdict: 'allow' })).toEqual([{ pin: 'Leave a.ts alone.', subject: 'a.ts' }]);
  expect(waivedBy(request, { verdict: 'reject', reason: '' })).toEqual([]);
  expect(waivedBy(plain, { verdict: 'allow' })).toEqual([]);
});
