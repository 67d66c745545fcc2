// Sessions that come from other agents, and sessions that leave as files.
import { z } from 'zod';
import { command } from './define.ts';

export type Agent = 'Claude Code' | 'Codex' | 'pi' | 'Kimi Code';

export const exportFormatSchema = z.enum(['markdown', 'jsonl']);
export type ExportFormat = z.infer<typeof exportFormatSchema>;

export interface FoundLog {
  file: string;
  agent: Agent;
  title: string;
  bytes: number;
  modifiedAt: number;
  /** `changed` since it was imported. */
  standing: 'new' | 'imported' | 'changed';
}

/** Lines that are not what their format says, and records of types that we do not know. */
export interface Skipped {
  broken: number;
  unknown: number;
}

export interface ImportReport {
  file: string;
  /** A log that is `left` is sound, but nothing of it was added. */
  outcome: 'imported' | 'extended' | 'unchanged' | 'left' | 'failed';
  /** What was added and skipped, or why nothing was. */
  message: string;
  sessionId?: string;
  title?: string;
}

export const importExportCommands = {
  /** Looks in the other agents' folders for this project's logs. Nothing else ever reads those folders. */
  'import.find': command(z.object({}))<FoundLog[]>(),
  /** Takes the absolute paths of logs, or of folders of them. After a cancel, it reports those that were done. */
  'import.run': command(z.object({ paths: z.array(z.string()) }))<ImportReport[]>(),
  'import.cancel': command(z.object({}))(),
};
