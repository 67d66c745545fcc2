// A pull request through the engine and the login of the real `gh`, against a GitHub that is held to its description.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ghConfig, loginWith, withRemotes } from '../features/forges/forge-rig.js';
import { call, startSession } from '../support/engine.js';
import { filesHolding } from '../support/files-holding.js';
import { startGitHub } from '../support/github-server.js';
import { git, scratchFolder, writeFiles } from '../support/scratch.js';
import { condaProgram } from './packages.js';

async function start(script) {
  const gitHub = await startGitHub('ghes-3.17');
  onTestFinished(() => gitHub.close());
  const programs = scratchFolder({}, 'programs');
  fs.symlinkSync(condaProgram('gh'), path.join(programs, 'gh'));
  const GH_CONFIG_DIR = ghConfig({ [new URL(gitHub.url).host]: gitHub.token });
  loginWith({ GH_CONFIG_DIR, DO_NOT_TRACK: '1' }, programs);
  const repo = gitHub.repository();
  const root = withRemotes({ origin: `${gitHub.url}/author/${repo.name}` });
  const files = { 'cart.js': 'one\ntwo\n' };
  git(root, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  git(root, 'switch', '-qc', 'cart');
  git(writeFiles(root, files), 'add', '-A');
  git(root, 'commit', '-qm', 'Add a cart');
  // This server speaks no git, so both sides are told of the push.
  const head = git(root, 'rev-parse', 'HEAD').trim();
  git(root, 'update-ref', 'refs/remotes/origin/cart', head);
  repo.branches.set('author:cart', { sha: head, files });

  const session = await startSession(script, { root });
  const open = (draft) => session.call('pull.open', { ...draft, draft: false });
  const signOut = () => fs.rmSync(path.join(GH_CONFIG_DIR, 'hosts.yml'));
  return { gitHub, repo, root, head, session, open, signOut };
}

test("a job's log reaches the agent without the token, and a thread is answered before the merge", async () => {
  const { gitHub, repo, root, head, session, open } = await start([{ text: 'Fixed.' }]);
  const { number } = (await open(await session.call('pull.draft'))).pull;
  repo.addRun(head, { name: 'tests', conclusion: 'failure', log: `TOKEN=${gitHub.token}\nThe total is wrong\n` });
  repo.review(number, { state: 'COMMENTED', comments: [{ path: 'cart.js', line: 2, body: 'Why two?' }] });
  writeFiles(root, { 'cart.js': 'zero\none\ntwo\n' });
  await session.call('pull.refresh');
  const { checks, threads } = (await session.call('pull.read')).view;
  expect(threads).toMatchObject([{ standing: 'open', place: { path: 'cart.js', line: 3 } }]);

  const message = await session.call('pull.handOver', { number, what: { checkId: checks[0].id } });
  await session.call('session.send', { ...message, delivery: 'queue' });
  await session.idle();
  expect(session.lastSent().join()).toContain('> The total is wrong');
  expect(session.lastSent().join()).not.toContain(gitHub.token);

  await session.call('pull.reply', { number, threadId: threads[0].id, body: 'There are two.' });
  const { cautions, methods } = await session.call('pull.previewMerge', { number, seen: head });
  expect(cautions).toContain('1 review comment is answered, and not resolved.');
  const merge = (seen) =>
    session.call('pull.merge', { number, head, base: 'main', method: methods[0], cautions: seen });
  const { pull } = repo.numbered(number);
  pull.base = 'release';
  await expect(merge(cautions)).rejects.toThrow('It goes into release now');
  Object.assign(pull, { base: 'main', blocked: true });
  await expect(merge(cautions)).rejects.toThrow('does not meet the rules of main');
  await merge((await session.call('pull.previewMerge', { number, seen: head })).cautions);
  await session.call('pull.refresh');
  expect((await session.call('pull.read')).view.pull).toMatchObject({ state: 'merged', head });
  expect(gitHub.violations).toEqual([]);
});

test('a draft names what the user wrote after a check, and is posted only where and as it was seen', async () => {
  const { gitHub, repo, root, session, open } = await start([
    call('shell', { command: 'npm test' }),
    { text: 'Done.' },
  ]);
  git(writeFiles(root, { 'package.json': '{"scripts":{"test":"true"}}' }), 'add', '-A');
  git(root, 'commit', '-qm', 'Add tests');
  await session.turn('Run the tests');
  const seen = await session.call('pull.draft');
  expect(seen.body).toMatch(/`npm test`: passed\.$/);

  git(writeFiles(root, { 'cart.js': 'broken\n' }), 'commit', '-qam', 'Break the cart');
  await expect(open(seen)).rejects.toThrow('has other commits now');
  const later = await session.call('pull.draft');
  expect(later.body).toMatch(/passed\. Changed since: `cart\.js`\.$/);

  git(root, 'remote', 'add', 'upstream', `${gitHub.url}/stranger/${repo.name}`);
  await expect(open(later)).rejects.toThrow('the remotes have changed');
  expect(repo.issues).toEqual([]);
});

test("reviewers' words leave the data folder once gh is signed out", async () => {
  const { repo, session, open, signOut } = await start([]);
  const { number } = (await open(await session.call('pull.draft'))).pull;
  repo.comment(number, 'Between ourselves');
  await session.call('pull.refresh');
  const holding = () => session.call('forge.standing').then(() => filesHolding(session.home, 'Between ourselves'));
  expect(await holding()).toHaveLength(1);
  signOut();
  expect(await holding()).toEqual([]);
  expect((await session.call('pull.read')).view).toBeUndefined();
});
