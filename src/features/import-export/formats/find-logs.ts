import fs from 'node:fs/promises';
import path from 'node:path';
import { isInside, resolvePath } from '../../../platform/paths.ts';
import { formats, type LogFile, openLog } from './log-file.ts';

/** What `open` makes of the JSON Lines files anywhere under a folder. What cannot be read is passed over. */
export async function* logsUnder<Log>(
  folder: string,
  open: (file: string) => Promise<Log | undefined>,
): AsyncGenerator<Log> {
  for (const entry of await fs.readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) yield* logsUnder(file, open);
    const log = file.endsWith('.jsonl') ? await open(file).catch(() => undefined) : undefined;
    if (log) yield log;
  }
}

export const belongsTo = (root: string, { folder }: Pick<LogFile, 'folder'>): boolean =>
  folder !== undefined && path.isAbsolute(folder) && isInside(root, resolvePath(root, folder));

/** What the agents on this computer have logged in a project, newest first. */
export async function projectLogs(root: string): Promise<LogFile[]> {
  const logs: LogFile[] = [];
  for (const folder of formats.flatMap((format) => format.folders())) {
    for await (const log of logsUnder(folder, openLog)) if (!log.subAgent && belongsTo(root, log)) logs.push(log);
  }
  return logs.sort((a, b) => b.modifiedAt - a.modifiedAt);
}
