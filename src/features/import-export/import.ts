// Finds and imports a project's logs. Both read whole folders, so they run in a worker.
import fs from 'node:fs';
import path from 'node:path';
import { titleFrom } from '../../agent/session/title.ts';
import { BulkAppend } from '../../ledger/bulk-append.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import type { FoundLog, ImportReport } from '../../protocol/commands/import-export.ts';
import type { SessionConfig } from '../../protocol/events/events.ts';
import { causeOf, Problem, sentence } from '../../protocol/problem.ts';
import { Secrets } from '../../safety/secrets/secrets.ts';
import { type ExportFile, openExport } from './export-file.ts';
import { firstPrompt, formats, type LogFile, openLog, type Watch } from './formats/log-file.ts';
import { earlierImport, type ImportSetup, importLog } from './import-log.ts';
import { restoreExport } from './restore-export.ts';
import { sessionIdOf } from './session-draft.ts';

export interface ImportScope {
  home: string;
  root: string;
  /** Our own keys, which are hidden wherever a log holds them. */
  keys: string[];
}

export const redactorAt = ({ home, root, keys }: ImportScope) =>
  new Secrets({ home, root, ownKeys: () => keys }).redactor();

export async function findLogs(scope: ImportScope): Promise<FoundLog[]> {
  const redact = await redactorAt(scope);
  const ledger = new Ledger(scope.home);
  const found: FoundLog[] = [];
  try {
    for (const log of await projectLogs(scope.root)) {
      const { file, bytes, modifiedAt, format } = log;
      const id = sessionIdOf(scope.root, log);
      const title = ledger.summary(id)?.title ?? log.title ?? (await firstPrompt(log));
      const earlier = await earlierImport(ledger, id);
      const standing = !earlier ? 'new' : earlier.bytes === bytes ? 'imported' : 'changed';
      if (title)
        found.push({ file, agent: format.agent, title: titleFrom(redact(title)), bytes, modifiedAt, standing });
    }
    return found;
  } finally {
    ledger.close();
  }
}

const failure = (file: string, message: string): ImportReport => ({ file, outcome: 'failed', message });

export type Source = LogFile | ExportFile;

export const knownSources = 'Sightline, Claude Code, Codex, pi or Kimi Code';

export const openSource = async (file: string): Promise<Source | undefined> =>
  (await openExport(file)) ?? openLog(file);
const ofSubAgent = (source: Source) => 'format' in source && source.subAgent;

/** A named file is imported whatever its project. In a folder, the logs of other local projects are left out. */
async function logsAt(file: string, root: string): Promise<(Source | ImportReport)[]> {
  if (!fs.existsSync(file)) return [failure(file, 'It does not exist.')];
  if (!fs.statSync(file).isDirectory()) {
    const log = await openSource(file);
    if (!log) return [failure(file, `It is not a session log of ${knownSources}, which are JSON Lines in UTF-8.`)];
    return [ofSubAgent(log) ? failure(file, "It is a sub-agent's log. Import the session that started it.") : log];
  }
  const all: Source[] = [];
  for await (const log of logsUnder(file, openSource)) if (!ofSubAgent(log)) all.push(log);
  if (all.length === 0) return [failure(file, `It holds no session log of ${knownSources}.`)];
  const here = all.filter((log) => belongsTo(root, log) || !fs.existsSync(log.folder ?? ''));
  const message = `${all.length - here.length} of its logs are from other folders on this computer. Import them there.`;
  return here.length < all.length ? [...here, { file, outcome: 'left', message }] : here;
}

async function importEach(paths: string[], setup: ImportSetup, { signal, onProgress }: Watch): Promise<ImportReport[]> {
  const failing = (file: string) => (error: unknown) => failure(file, sentence(causeOf(error, 'it')));
  const entries: (Source | ImportReport)[] = [];
  for (const file of paths) entries.push(...[await logsAt(file, setup.root).catch(failing(file))].flat());
  const total = entries.reduce((sum, entry) => sum + ('bytes' in entry ? entry.bytes : 0), 0);
  const reports: ImportReport[] = [];
  let done = 0;
  for (const entry of entries) {
    if (signal?.aborted) break;
    if ('outcome' in entry) {
      reports.push(entry);
      continue;
    }
    const watch = { signal, onProgress: (share: number) => onProgress?.((done + share * entry.bytes) / total) };
    const importing = 'format' in entry ? importLog(entry, setup, watch) : restoreExport(entry, setup, watch);
    const report = await importing.catch(failing(entry.file));
    done += entry.bytes;
    if (report.outcome === 'failed' || report.outcome === 'left') setup.staging.discard();
    if (report.outcome !== 'failed' || !signal?.aborted) reports.push(report);
  }
  return reports;
}

export async function importLogs(task: ImportScope & { paths: string[]; config: SessionConfig }, watch: Watch) {
  const redact = await redactorAt(task);
  const ledger = new Ledger(task.home);
  const staging = new BulkAppend(task.home);
  const release = ledger.claim('import');
  try {
    if (!release) throw new Problem('import.busy', 'Another import is running. Wait for it to end.');
    staging.discard();
    return await importEach(task.paths, { ...task, ledger, staging, redact }, watch);
  } finally {
    release?.();
    staging.close();
    ledger.close();
  }
}

/** Opens every JSON Lines file under a folder, and skips those that cannot be read. */
async function* logsUnder<Log>(folder: string, open: (file: string) => Promise<Log | undefined>): AsyncGenerator<Log> {
  for (const entry of await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) yield* logsUnder(file, open);
    const log = file.endsWith('.jsonl') ? await open(file).catch(() => undefined) : undefined;
    if (log) yield log;
  }
}

const belongsTo = (root: string, { folder }: Pick<LogFile, 'folder'>): boolean =>
  folder !== undefined && path.isAbsolute(folder) && isInside(root, resolvePath(root, folder));

/** Finds the logs that other agents on this computer keep of a project, newest first. */
async function projectLogs(root: string): Promise<LogFile[]> {
  const logs: LogFile[] = [];
  for (const folder of formats.flatMap((format) => format.folders())) {
    for await (const log of logsUnder(folder, openLog)) if (!log.subAgent && belongsTo(root, log)) logs.push(log);
  }
  return logs.sort((a, b) => b.modifiedAt - a.modifiedAt);
}
