import { expect, test } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchRepository } from '../../support/scratch.js';

const shell = (command) => call('shell', { command });
const read = (path) => call('read', { path });
const edit = (path, old_string, new_string) => call('edit', { path, old_string, new_string });
const done = { text: 'Done.' };

const shop = () =>
  scratchRepository({
    '.gitignore': '.env\nbuild/\n',
    '.env': 'STRIPE_KEY=sk_test_4eC39HqLyjWDarjtT1zd\n',
    'AGENTS.md': 'Run `npm test` before you finish.',
    'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }',
    'src/cart.js':
      "import { tax } from './tax.js';\nexport const total = (prices) => tax(prices.reduce((a, b) => a - b, 0));\n",
    'src/tax.js': 'export const tax = (amount) => amount * 1.2;\n',
    'test/cart.test.js':
      "import assert from 'node:assert';\nimport { total } from '../src/cart.js';\nassert.equal(total([10, 20]), 36);\n",
  });

longTest('a 40-step bug fix in auto mode asks nothing', async () => {
  const steps = [
    call('todo', { todos: [{ text: 'Find the fault', status: 'active' }] }),
    shell('pwd && ls -la'),
    shell('git status --short --branch'),
    shell('git log --oneline -5'),
    call('glob', { pattern: '**/*.js' }),
    read('package.json'),
    shell('npm test 2>&1 | tail -30'),
    call('grep', { pattern: 'total' }),
    read('src/cart.js'),
    read('src/tax.js'),
    read('test/cart.test.js'),
    shell('git blame src/cart.js | head'),
    shell("find . -name '*.js' -not -path './node_modules/*' | xargs wc -l"),
    shell(`node -e "import('./src/cart.js').then((m) => console.log(m.total([1, 2])))"`),
    call('write', {
      path: 'scratch/probe.js',
      content: "import { tax } from '../src/tax.js';\nconsole.log(tax(10));\n",
    }),
    shell('node scratch/probe.js'),
    shell('cp src/cart.js "$TMPDIR/cart.js"'),
    edit('src/cart.js', 'a - b', 'a + b'),
    shell('diff "$TMPDIR/cart.js" src/cart.js || true'),
    shell('node --check src/cart.js'),
    shell('cd test && node cart.test.js'),
    shell('python3 -c "print(round(0.1 * 1.2, 2))"'),
    edit('src/tax.js', 'amount * 1.2', 'Math.round(amount * 120) / 100'),
    shell("sed -i 's/amount/net/g' src/tax.js"),
    read('src/tax.js'),
    shell(
      "cat > test/tax.test.js <<'EOF'\nimport assert from 'node:assert';\nimport { tax } from '../src/tax.js';\nassert.equal(tax(0.1), 0.12);\nEOF",
    ),
    shell('for file in test/*.js; do node "$file" || exit 1; done'),
    shell('mkdir -p build && cp src/*.js build/'),
    shell('rm -rf build'),
    shell('mv scratch/probe.js scratch/old.js'),
    shell('rm scratch/old.js && rmdir scratch'),
    shell('grep -rn "reduce" src | sort | uniq'),
    call('write', { path: 'CHANGELOG.md', content: '# Changes\n' }),
    shell('echo "- Totals add up." >> CHANGELOG.md'),
    shell('git diff --stat'),
    shell('git diff -- src'),
    shell('git show HEAD:src/cart.js'),
    shell('CI=1 npm test'),
    shell('git status --porcelain'),
    call('todo', { todos: [{ text: 'Find the fault', status: 'done' }] }),
  ];
  const root = shop();
  const session = await startSession([...steps, done], { root, attended: false });
  await session.turn('The cart total is wrong.');
  const results = session.of('tool.finished');
  expect(session.of('approval.requested')).toEqual([]);
  expect(results.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(results).toHaveLength(40);
  expect(results[6].output).toMatch(/fail 1/);
  expect(results[37].output).toMatch(/pass 2/);
  expect(git(root, 'status', '--porcelain')).toBe(
    ' M src/cart.js\n M src/tax.js\n?? CHANGELOG.md\n?? test/tax.test.js\n',
  );
});

test.each([
  ['auto', 0],
  ['ask', 1],
])('a commit in %s mode takes %i approvals', async (mode, approvals) => {
  const root = shop();
  const script = [shell('touch new.txt && git add -A && git commit -m "Add a file"'), done];
  const session = await startSession(script, { root, mode });
  await session.send('Commit');
  if (approvals > 0) await session.decide({ verdict: 'allow' });
  await session.idle();
  expect(session.of('approval.requested')).toHaveLength(approvals);
  expect(git(root, 'show', '--format=%s', '--name-only')).toBe('Add a file\n\nnew.txt\n');
});

test.each([
  ['is asked in place of the user', { text: 'ALLOW' }, 0],
  ['that fails leaves it to the user', { fault: { status: 403 } }, 1],
])('a review model %s', async (_, review, questions) => {
  const settings = { reviewModel: 'compatible/scripted-reviewer' };
  const script = [shell('git update-ref refs/heads/copy HEAD'), done];
  const session = await startSession(script, { root: shop(), settings, server: { review }, attended: false });
  await session.turn('Copy the branch');
  expect(session.of('approval.requested')).toHaveLength(questions);
  expect(session.server.requests[1]).toMatchObject({ purpose: 'review', body: { model: 'scripted-reviewer' } });
});

longTest("the agent fetches its own server's page without a question", async () => {
  const server = `require('http').createServer((_, out) => out.end('own page')).listen(0, '127.0.0.1')`;
  let port;
  const fetching = () => call('web_fetch', { url: `http://127.0.0.1:${port}/` });
  const script = [call('shell', { command: `node -e "${server}"`, wait_seconds: 1 }), done, fetching, done];
  const session = await startSession(script, { attended: false });
  await session.turn('Start it');
  port = await until(async () => (await session.client.call('terminals.list', {}))[0]?.ports[0]);
  await session.turn('Look at it');
  expect(session.of('tool.finished').at(-1).output).toContain('own page');
});
