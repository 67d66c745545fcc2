// Audits a log without importing it: it goes into a ledger of its own, which is then thrown away.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { AuditSources } from '../../audit/audit-fold.ts';
import { Auditor } from '../../audit/auditor.ts';
import { forClients } from '../../audit/receipt.ts';
import { BulkAppend } from '../../ledger/bulk-append.ts';
import { Ledger } from '../../ledger/ledger.ts';
import type { TurnAudit } from '../../protocol/audit.ts';
import { causeOf, Problem, sentence } from '../../protocol/problem.ts';
import { counted } from '../../protocol/text/figures.ts';
import type { Redactor } from '../../safety/secrets/redact.ts';
import type { Watch } from './formats/log-file.ts';
import { type ImportScope, knownSources, openSource, redactorAt, type Source } from './import.ts';
import { importLog } from './import-log.ts';
import { restoreExport } from './restore-export.ts';

const refusal = (file: string, why: string) => new Problem('audit.log', `${file} cannot be audited. ${why}`);

function auditorIn(ledger: Ledger, root: string, sessionId: string, above: string[] = []): Auditor {
  const sources: AuditSources = {
    root,
    above: above.map((id) => ledger.reader(id)),
    async subAgent(id) {
      const { parentId, title = '' } = ledger.summary(id) ?? {};
      if (parentId !== sessionId) return undefined;
      const turns = await auditorIn(ledger, root, id, [...above, sessionId]).read({ from: 0 });
      return { title, sharesFolder: true, turns };
    },
  };
  return new Auditor({ reader: ledger.reader(sessionId), state: ledger.cachedState(sessionId) ?? { seq: 0 } }, sources);
}

/** The ids that the import made up mean nothing to the user, so each call gets back the one that it has in the log. */
function withLoggedIds(turns: TurnAudit[], ledger: Ledger, sessionId: string): TurnAudit[] {
  const calls = [...ledger.reader(sessionId).pages({ types: ['tool.called'] })].flat();
  const logged = new Map(calls.map(({ callId, loggedId }) => [callId, loggedId]));
  return JSON.parse(JSON.stringify(turns, (key, value) => (key === 'callId' ? (logged.get(value) ?? value) : value)));
}

/** Imports one log or export into a ledger that lasts only as long as `work`. */
export async function withScratchImport<Result>(
  source: Source,
  { root, redact, watch = {} }: { root: string; redact: Redactor; watch?: Watch },
  work: (ledger: Ledger, sessionId: string, brokenLines?: number) => Promise<Result>,
): Promise<Result> {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-audit-'));
  const opened: { close(): void }[] = [];
  try {
    const ledger = new Ledger(home);
    opened.push(ledger);
    const staging = new BulkAppend(home);
    opened.push(staging);
    const setup = { home, root, ledger, staging, redact, config: { mode: 'ask' as const } };
    const isLog = 'format' in source;
    const { sessionId, message, brokenLines } = await (isLog
      ? importLog(source, setup, watch)
      : restoreExport(source, setup, watch));
    if (sessionId) return await work(ledger, sessionId, brokenLines);
    throw refusal(
      source.file,
      isLog && source.subAgent ? "It is a sub-agent's log. Audit the session that started it." : message,
    );
  } finally {
    for (const one of opened.toReversed()) one.close();
    fs.rmSync(home, { recursive: true, force: true });
  }
}

/** The secrets of the project `root` are hidden or, with none, those of the folder in which the agent worked. */
export async function auditLog(task: Omit<ImportScope, 'root'> & { root?: string; file: string }, watch: Watch) {
  const { file } = task;
  const source = await openSource(file).catch((error) => {
    throw refusal(file, sentence(causeOf(error, 'it')));
  });
  if (!source) throw refusal(file, `It is not a session log of ${knownSources}, which are JSON Lines in UTF-8.`);
  const root = source.folder && path.isAbsolute(source.folder) ? source.folder : (task.root ?? path.dirname(file));
  const redact = await redactorAt({ ...task, root: task.root ?? root });
  return withScratchImport(source, { root, redact, watch }, async (ledger, sessionId, brokenLines) => {
    const receipts = await auditorIn(ledger, root, sessionId).read({ from: 0, countLines: true });
    const last = receipts.findLast(({ worked }) => worked);
    if (brokenLines)
      last?.gaps.push(`${counted(brokenLines, 'line')} of this log could not be read, so calls may be missing.`);
    return withLoggedIds(receipts.map(forClients), ledger, sessionId);
  });
}
