// A pull request through the engine and the login of the real `gh`, against a GitHub that is held to its description.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ghConfig, loginWith, withRemotes } from '../features/forges/forge-rig.js';
import { startSession } from '../support/engine.js';
import { startGitHub } from '../support/github-server.js';
import { git, scratchFolder, writeFiles } from '../support/scratch.js';
import { condaProgram } from './packages.js';

test("a job's log reaches the agent without the token, and a thread is answered before the merge", async () => {
  const gitHub = await startGitHub('ghes-3.17');
  onTestFinished(() => gitHub.close());
  const programs = scratchFolder({}, 'programs');
  fs.symlinkSync(condaProgram('gh'), path.join(programs, 'gh'));
  loginWith({ GH_CONFIG_DIR: ghConfig({ [new URL(gitHub.url).host]: gitHub.token }), DO_NOT_TRACK: '1' }, programs);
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

  const session = await startSession([{ text: 'Fixed.' }], { root });
  const { number } = (await session.call('pull.open', { ...(await session.call('pull.draft')), draft: false })).pull;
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
  await session.call('pull.merge', { number, head, method: methods[0], cautions });
  await session.call('pull.refresh');
  expect((await session.call('pull.read')).view.pull).toMatchObject({ state: 'merged', head });
  expect(gitHub.violations).toEqual([]);
});
