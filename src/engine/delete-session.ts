import fs from 'node:fs';
import path from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { cancelTitle } from './made-titles.ts';
import type { Project } from './project.ts';

const refusal = (message: string) => new Problem('session.kept', message);

/** Deletes a session with its sub-agents, their saved output and their checkpoints. The project's files stay. */
export async function deleteSession(project: Project, sessionId: string): Promise<void> {
  const { ledger, home } = project.bench;
  const { parent, taskId } = project.session(sessionId).log.state;
  if (parent || taskId) throw refusal(`This belongs to ${parent ? 'the session that started it' : 'a task'}.`);
  const tree = ledger.tree(sessionId).map(({ id }) => project.session(id));
  if (tree.some(({ busy }) => busy)) throw refusal('This session is running. Stop it first.');
  const branch = tree.map(({ log }) => log.state.worktree).find((one) => one && fs.existsSync(one.folder))?.branch;
  if (branch) throw refusal(`The worktree of ${branch} may hold work. Merge or remove it first.`);

  const releases: (() => void)[] = [];
  try {
    for (const { log } of tree) releases.push(log.hold());
    ledger.delete(sessionId);
  } finally {
    for (const release of releases) release();
  }
  cancelTitle(sessionId);
  for (const session of tree) project.unload(session);
  const commands = project.terminals.list().filter((terminal) => tree.some(({ log }) => log.id === terminal.sessionId));
  await Promise.all(commands.map(({ id }) => project.terminals.close(id)));
  for (const { log, bench } of tree) {
    await fs.promises.rm(path.join(home, 'outputs', log.id), { recursive: true, force: true });
    await bench.checkpoints.store.forget(log.id);
  }
}
