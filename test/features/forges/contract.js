// What every forge must do. `start` makes a repository, and gives its `forge` and the means to play the other people.
import { expect, test } from 'vitest';

export const cart = 'one\ntwo\nthree\nfour\n';
const many = Array.from({ length: 23 }, (_, index) => `number ${index}`);
const bodies = ({ comments }) => comments.map(({ author, body }) => `${author}: ${body}`);
const patiently = { timeout: 30_000 };
const request = { branch: 'fix/total', base: 'main', title: 'Fix the total', body: 'It was wrong.', draft: false };

/** `main` holds `cart.js`. The branch changes its second line and its last. */
export async function withPull(world, more) {
  await world.push(request.branch, { 'cart.js': 'one\nTWO\nthree\nFOUR\n', ...more });
  return world.forge.open(request);
}

export function keepsTheContract(start) {
  test('it names the default branch and the ways to merge that are allowed', async () => {
    const { forge, forbidRebase } = await start();
    expect(await forge.describe()).toEqual({ defaultBranch: 'main', mergeMethods: ['merge', 'squash', 'rebase'] });
    await forbidRebase();
    expect((await forge.describe()).mergeMethods).toEqual(['merge', 'squash']);
  });

  test('issues are found by number and by words, and one is read with all its comments', async () => {
    const world = await start();
    const { forge } = world;
    await world.addIssue({ title: 'The total is wrong', body: 'By a penny, after rounding.', labels: ['bug'] });
    await world.addIssue({ title: 'Slow checkout', body: '' });
    await withPull(world);
    for (const body of many) await world.comment(1, body);

    const numbers = async (text) => (await forge.findIssues(text)).map(({ number }) => number);
    expect(await numbers('')).toEqual([2, 1]);
    expect(await Promise.all(['2', '3', '99', 'chec', 'TOTAL wr', 'rounding'].map(numbers))).toEqual([
      [2],
      [],
      [],
      [2],
      [1],
      [1],
    ]);
    const issue = await forge.issue(1);
    expect(issue).toMatchObject({
      title: 'The total is wrong',
      open: true,
      author: 'reviewer',
      labels: ['bug'],
      url: `${world.url}/issues/1`,
    });
    expect(bodies(issue)).toEqual(many.map((body) => `reviewer: ${body}`));
    await expect(forge.issue(99)).rejects.toMatchObject({ code: 'forge.missing' });
  });

  test('a pull request is opened once, found by its branch, and merged only at the head that was seen', async () => {
    const world = await start();
    const { forge } = world;
    expect(await forge.pullRequestOf(request.branch)).toBeUndefined();
    const pull = await withPull(world);
    expect(pull).toMatchObject({ number: 1, state: 'open', draft: false, base: 'main', branch: request.branch });
    await expect(forge.open(request)).rejects.toMatchObject({
      code: 'forge.refused',
      message: expect.stringContaining('already exists'),
    });
    expect(await forge.pullRequestOf('fix')).toBeUndefined();

    const head = await world.push(request.branch, { 'later.js': 'later\n' });
    const now = () => forge.pullRequestOf(request.branch);
    await expect.poll(now, patiently).toMatchObject({ number: 1, head, mergeable: true });
    await expect(forge.merge(pull, 'squash')).rejects.toMatchObject({ code: 'forge.refused' });
    await expect.poll(now, patiently).toMatchObject({ state: 'open', mergeable: true });
    await expect.poll(async () => forge.merge(await now(), 'squash'), patiently).toBeUndefined();
    expect(await now()).toMatchObject({ number: 1, state: 'merged', head });

    await world.push(request.branch, { 'more.js': 'more\n' });
    await forge.open({ ...request, draft: true });
    const draft = await now();
    expect(draft).toMatchObject({ number: 2, state: 'open', draft: true });
    await expect(forge.merge(draft, 'merge')).rejects.toMatchObject({ code: 'forge.refused' });
  });

  test("each check has its latest result, on any page, and a stranger's link is neither fetched nor kept unless it is the web's", async () => {
    const world = await start();
    const pull = await withPull(world);
    expect(await world.forge.checks(pull)).toEqual([]);
    for (const context of [...many, 'tests']) await world.setStatus(pull.head, { context, state: 'success' });
    await world.setStatus(pull.head, { context: 'build', state: 'pending', target_url: 'javascript:alert(1)' });
    const target_url = 'http://127.0.0.1:2/log';
    await world.setStatus(pull.head, { context: 'tests', state: 'failure', description: '2 failed', target_url });

    const checks = await world.forge.checks(pull);
    const named = (name) => checks.find((check) => check.name === name);
    expect(checks.map(({ status }) => status).sort()).toEqual(['failed', ...many.map(() => 'passed'), 'running']);
    expect([named('tests').url, named('build').url]).toEqual([target_url, undefined]);
    expect(await world.forge.log(pull, named('tests').id)).toBe('2 failed');
    expect(await world.forge.log(pull, 'run:1')).toBeUndefined();
  });

  test("a failed job's log comes plain, and without the token", async () => {
    const world = await start();
    const workflow = 'name: CI\non: push\njobs:\n  tests:\n    runs-on: test\n    steps:\n      - run: npm test\n';
    const pull = await withPull(world, { '.github/workflows/ci.yml': workflow });
    await world.failJob(pull.head, ['\x1b[31mFAIL\x1b[0m cart.test.js', `token=${world.token}`]);
    const [check] = await world.forge.checks(pull);
    expect(check).toMatchObject({ status: 'failed', name: expect.stringContaining('tests') });
    expect(await world.forge.log(pull, check.id)).toBe('FAIL cart.test.js\ntoken=[secret hidden by Sightline]');
  });

  test('threads have their lines, take replies, and become outdated or resolved', async () => {
    const world = await start();
    const { forge } = world;
    const pull = await withPull(world);
    const at = (line, body, removed = false) => ({ path: 'cart.js', line, body, removed });
    await world.review(1, 'changes', 'Nearly.', [
      at(2, 'Why capitals?'),
      at(4, 'And here?'),
      at(2, 'Keep this.', true),
    ]);
    await world.review(1, 'pending', 'Not sent.', [at(3, 'Nor this.')]);
    await world.comment(1, 'Any news?');
    const read = async (of = pull) =>
      Object.fromEntries((await forge.threads(of)).map((thread) => [thread.comments[0].body, thread]));

    let threads = await read();
    expect(Object.keys(threads).sort()).toEqual(['And here?', 'Any news?', 'Keep this.', 'Nearly.', 'Why capitals?']);
    expect(threads).toMatchObject({
      'Nearly.': { verdict: 'changes-requested', resolved: false },
      'Why capitals?': {
        path: 'cart.js',
        line: 2,
        removed: false,
        commit: pull.head,
        resolved: false,
        outdated: false,
        hunk: expect.stringMatching(/\+TWO\n?$/),
      },
      'Keep this.': { line: 2, removed: true },
    });

    const head = await world.push(request.branch, { 'cart.js': 'one\nTwo\nthree\nFOUR\n' });
    await expect.poll(() => forge.pullRequestOf(request.branch), patiently).toMatchObject({ head });
    const later = { ...pull, head };
    threads = await read(later);
    for (const first of ['Why capitals?', 'Keep this.', 'Any news?'])
      await forge.reply(later, threads[first], `On "${first}"`);
    await world.resolve(1, threads['And here?']);
    await world.review(1, 'approve', 'Good.', [at(2, 'One capital is left.')]);

    threads = await read(later);
    expect(threads).toMatchObject({
      'Why capitals?': { outdated: true, resolved: false, line: 2, commit: pull.head },
      'And here?': { outdated: false, resolved: true, commit: head },
      'One capital is left.': { outdated: false, resolved: false, line: 2 },
      'Nearly.': { resolved: true },
      'Good.': { verdict: 'approved' },
      'On "Any news?"': { comments: [{ author: 'author' }] },
    });
    for (const first of ['Why capitals?', 'Keep this.']) {
      expect(bodies(threads[first])).toEqual([`reviewer: ${first}`, `author: On "${first}"`]);
    }
  });

  test('reviews, threads and their replies are read past their first page', async () => {
    const world = await start();
    const rows = many.slice(0, 12);
    const pull = await withPull(world, { 'long.js': `${rows.join('\n')}\n` });
    for (const [index, body] of rows.entries())
      await world.review(1, 'comment', `Review ${body}`, [{ path: 'long.js', line: index + 1, body }]);
    const onLines = async () => (await world.forge.threads(pull)).filter(({ path }) => path);
    const last = (await onLines()).at(-1);
    for (const body of rows) await world.forge.reply(pull, last, body);
    expect(await world.forge.threads(pull)).toHaveLength(24);
    expect((await onLines()).map(({ comments }) => comments.length)).toEqual([...Array(11).fill(1), 13]);
  });

  test("a fork's pull request goes to its upstream, and is not taken for a namesake's", async () => {
    const world = await start();
    const own = await withPull(world);
    const forge = await world.fork(request.branch, { 'fork.js': 'fork\n' });
    expect(await forge.pullRequestOf(request.branch)).toBeUndefined();
    const pull = await forge.open(request);
    expect(pull.url.startsWith(`${world.url}/pull`)).toBe(true);
    expect([(await forge.pullRequestOf(request.branch)).number, pull.number]).toEqual([2, 2]);
    expect(await world.forge.pullRequestOf(request.branch)).toMatchObject({ number: own.number });
  });
}
