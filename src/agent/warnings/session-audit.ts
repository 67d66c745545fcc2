import { Auditor } from '../../audit/auditor.ts';
import { lineage } from '../session/lineage.ts';
import type { SessionScope } from '../session/scope.ts';

type Audited = SessionScope & { auditor: Auditor };

/** Ties a session's audit to its checkpoints, and to the sessions above and below it. */
export function auditorOf(scope: SessionScope, find: (sessionId: string) => Audited): Auditor {
  const { log, workdir, parent } = scope;
  const auditor = new Auditor(log, {
    root: workdir.root,
    store: workdir.checkpoints.store,
    async versionNow(path) {
      const { store } = workdir.checkpoints;
      const content = await store.current(path).catch(() => undefined);
      return typeof content === 'object' ? store.put(content).catch(() => undefined) : undefined;
    },
    above: parent && lineage(parent).map((one) => one.log.reader),
    async subAgent(sessionId) {
      // A fork's earlier sub-agents go when the session that it copies is deleted.
      if (workdir.ledger.summary(sessionId)?.project !== log.project) return undefined;
      const child = find(sessionId);
      const turns = await child.auditor.read({ from: 0 });
      return { title: child.log.state.title, sharesFolder: child.workdir.root === workdir.root, turns };
    },
  });
  log.on('resting', () => auditor.forget());
  return auditor;
}
