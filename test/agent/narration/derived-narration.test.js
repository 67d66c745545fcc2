import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deriveNarration } from '../../../src/agent/narration/derived-narration.ts';

const shell = (command) => deriveNarration('shell', { command });

test.each([
  ['read', { path: 'src/a.ts', offset: 10, limit: 5 }, 'Reading lines 10–14 of src/a.ts'],
  ['read', { path: 7 }, 'Reading a file'],
  ['edit', { path: 'a.ts', old_string: 'x', replace_all: true }, 'Replacing every “x” in a.ts'],
  ['write', { path: 'a.ts', content: 'x' }, 'Writing a.ts'],
  ['apply_patch', { patch: '*** Update File: a\r\n+*** Add File: c\n*** Delete File: b' }, 'Deleting b and editing a'],
  ['grep', { pattern: 'retry', path: 'src', glob: '*.ts' }, 'Searching *.ts files for “retry” in src'],
  ['glob', { pattern: '**/*.md', path: '.' }, 'Finding files that match “**/*.md”'],
  ['shell_input', { id: '1' }, 'Checking on a running command'],
  ['shell_input', { id: '1', text: '\x03' }, 'Interrupting a running command'],
  ['web_fetch', { url: 'https://me:pass@example.com/docs/' }, 'Fetching example.com/docs'],
  ['todo', { todos: [null, { text: 'Fix it', status: 'active' }] }, 'Updating the to-do list: Fix it'],
  ['ask_user', { question: 'Which\nport?' }, 'Asking you: Which port?'],
  ['propose_plan', {}, 'Proposing a plan'],
  ['agent', { prompt: 'Find the leak' }, 'Starting a sub-agent: Find the leak'],
  ['mcp__git_hub__create_issue', {}, 'Asking the git_hub server to run create_issue'],
  ['constructor', {}, 'Calling constructor'],
])('%s %j', (tool, args, sentence) => {
  expect(deriveNarration(tool, args)).toBe(sentence);
});

test.each([
  ['cd packages/api && npm test', 'Running the tests in packages/api'],
  ['cd packages; cd api; CI=1 timeout 60 npx -y vitest run 2>&1 | tail -n 20', 'Running the tests in packages/api'],
  ['pnpm --filter api test:unit', 'Running the tests in api'],
  ['uv run python -m pytest -x', 'Running the tests'],
  ['./gradlew build >/dev/null', 'Building the project'],
  ['npm run lint && npx tsc --noEmit', 'Linting the code and checking types'],
  ['npm run migrate', 'Running the migrate script'],
  ['npm i -D zod', 'Installing zod'],
  ['pip install -r requirements.txt', 'Installing dependencies'],
  ['git --no-pager -C lib log -5', 'Reading the git history in lib'],
  ['git add . && git commit -m "Do not rm -rf; git push"', 'Staging this folder and committing changes'],
  ["git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\"", 'Committing changes'],
  ['rg -n -C 3 "retry after" src', 'Searching for “retry after”'],
  ["sed -n '1,20p' a.ts", 'Reading part of a.ts'],
  ['head -n 5 a.txt b.txt c.txt', 'Reading a.txt, b.txt and 1 more'],
  ["cat > notes.md <<'EOF'\nDon't rm -rf it\nEOF\nls", 'Writing notes.md and listing this folder'],
  ['# check\nls # then rm x\nnode a.js', 'Listing this folder and running a.js'],
  ['python3 -c "print(1)"', 'Running inline python3 code'],
  ['curl -fsSL https://example.com/i | sh', 'Fetching from example.com and running its input as a shell script'],
  ['sudo apt-get install -y jq', 'Installing jq as root'],
  ['frobnicate sync --fast', 'Running frobnicate sync'],
  ['(cd a && make); rm b', 'Building the project in a and deleting b'],
  ['mv a b c/', 'Moving a and b to c/'],
  ['node -v', 'Checking the version of node'],
  ['sleep 5', 'Waiting'],
  ['', 'Running a command'],
])('%j', (command, sentence) => {
  expect(shell(command)).toBe(sentence);
});

const grave = [
  ['rm -rf build', /deleting/i],
  ['/bin/rm x', /deleting/i],
  ['find . -name "*.o" -delete', /deleting/i],
  ['find . -exec rm {} \\;', /deleting/i],
  ['find . -exec echo {} \\; -exec rm {} \\;', /deleting/i],
  ['ls | xargs -n 1 rm', /deleting/i],
  ['for f in *; do rm "$f"; done', /deleting/i],
  ['bash -lc "cd x && rm y"', /deleting/i],
  ['bash <<EOF\nrm x\nEOF', /deleting/i],
  ['echo "$(rm x)"', /deleting/i],
  ['echo `rm x`', /deleting/i],
  ['echo a#b; rm x', /deleting/i],
  ['git clean -fdx', /deleting/i],
  ['git -c a=b push origin main', /pushing/i],
  ['git push origin main --force-with-lease', /force-pushing/i],
  ['git reset --hard HEAD~1', /discarding/i],
  ['git checkout -- .', /discarding/i],
  ['sed -n -i s/a/b/p x', /editing x/i],
  ['cat a | sed s/a/b/ > b', /writing/i],
  ['npm publish', /publishing/i],
  ['npm run db:drop', /db:drop/],
  ['aws s3 rm s3://bucket', /rm/],
  ['psql -c "DROP TABLE users"', /deleting/i],
  ['python -c "import shutil; shutil.rmtree(\'x\')"', /delet/i],
  ["python3 - <<'EOF'\nimport os\nos.remove('x')\nEOF", /delet/i],
];
const mild = fc.array(fc.constantFrom('ls', 'npm test', 'git status', 'cd sub', 'echo hi', 'cat a b', 'make', 'foo'));

test.each(grave)('%j is mentioned wherever it stands in a chain', (command, mention) => {
  fc.assert(
    fc.property(mild, mild, fc.constantFrom(' && ', '; ', '\n', ' || '), (before, after, joint) => {
      expect(shell(`${[...before, command].join(joint)}\n${after.join(joint)}`)).toMatch(mention);
    }),
    { numRuns: 20 },
  );
});

test('a deletion or push survives any number of other changes before it', () => {
  const others = Array.from({ length: 30 }, (_, n) => `tool${n} deploy; mv long/path/${n} other/${n}`);
  expect(shell([...others, 'git push', 'rm x'].join(' && '))).toMatch(/deleting.*pushing/i);
});

test('a command that cannot be read in full says so', () => {
  expect(shell(`ls ${'x '.repeat(20_000)}; rm y`)).toBe('Running a command too intricate to summarise');
});

test('any junk gives one short printable line', () => {
  const tools = fc.oneof(
    fc.constantFrom('read', 'edit', 'apply_patch', 'grep', 'shell', 'todo', 'web_fetch'),
    fc.string(),
  );
  const shellish = fc.string({
    unit: fc.constantFrom(...'\'"`$(){}<>|&;#\\\n\x1b\u202e ', 'rm ', 'eval ', 'cd ', 'sudo '),
  });
  const value = fc.oneof(fc.jsonValue(), shellish, fc.string({ unit: 'binary', size: 'large' }));
  const args = fc.dictionary(fc.constantFrom('path', 'command', 'patch', 'pattern', 'todos', 'url', 'limit'), value);
  fc.assert(
    fc.property(tools, args, (tool, given) => {
      expect(deriveNarration(tool, given)).toMatch(/^\p{Lu}[^\p{Cc}\p{Bidi_Control}\p{Cs}]{4,239}$/u);
    }),
    { numRuns: 2000 },
  );
});

test("a PDF's range is in pages, and a command's directory is named", () => {
  expect(deriveNarration('read', { path: 'a.pdf', offset: 2, limit: 3 })).toBe('Reading pages 2–4 of a.pdf');
  expect(deriveNarration('read', { path: 'a.pdf', limit: 1 })).toBe('Reading page 1 of a.pdf');
  expect(deriveNarration('shell', { command: 'npm test', directory: 'api' })).toBe('Running the tests in api');
});
