import { expect, onTestFinished, test } from 'vitest';
import { commit, startClone } from '../features/branches/rig.js';
import { git } from '../support/scratch.js';
import { startSshd } from '../support/sshd.js';

test('a push over ssh asks about the host key and for the passphrase, and says when the host is away', async () => {
  const sshd = await startSshd({ passphrase: 'throwaway phrase', isKnown: false });
  onTestFinished(sshd.close);
  const session = await startClone();
  session.git('config', 'core.sshCommand', `${sshd.folder}/bin/ssh`);
  session.git('remote', 'set-url', 'origin', `box:${session.bare}`);
  await session.call('branch.create', { name: 'topic' });
  commit(session.root, { 'a.txt': 'two\n' });

  const pushing = session.call('branch.push');
  const hostKey = await session.question();
  expect(hostKey).toMatchObject({ kind: 'confirm', text: expect.stringContaining('fingerprint') });
  await session.call('branch.answer', { id: hostKey.id, answer: 'yes' });
  const passphrase = await session.question();
  expect(passphrase).toMatchObject({ kind: 'secret', text: expect.stringContaining('passphrase') });
  await session.call('branch.answer', { id: passphrase.id, answer: 'throwaway phrase' });
  await pushing;
  expect(git(session.bare, 'show', 'topic:a.txt')).toBe('two\n');

  sshd.proxy.close();
  expect((await session.refusal('branch.push')).code).toBe('branch.offline');
});
