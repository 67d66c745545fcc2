// Streams a log in any of the known formats.
import fs from 'node:fs';
import { splitRecords } from '../../../platform/records.ts';
import type { Skipped } from '../../../protocol/commands/import-export.ts';
import { parseObject } from '../../../protocol/text/parse-object.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import type { Format, Header, Item, LogRecord, Timed } from './format.ts';
import { kimiCode } from './kimi-code.ts';
import { pi } from './pi.ts';

export const formats = [claudeCode, codex, pi, kimiCode];

/** In characters. A longer line counts as broken, so that no file can take all memory. */
const longestLine = 64 * 1024 * 1024;
/** In lines: how far into a file its header or its first message is looked for. */
const headLength = 200;

export interface LogFile extends Header {
  file: string;
  format: Format;
  /** Its size when it was opened. What its agent adds later is left for the next import. */
  bytes: number;
  modifiedAt: number;
}

export interface Watch {
  signal?: AbortSignal;
  /** Receives the share of the work that is done, from 0 to 1. */
  onProgress?(share: number): void;
}

/** A broken line has no record. */
export async function* records(
  { file, bytes }: Pick<LogFile, 'file' | 'bytes'>,
  { signal, onProgress }: Watch = {},
  longest = longestLine,
) {
  if (bytes === 0) return;
  const stream = fs.createReadStream(file, { encoding: 'utf8', end: bytes - 1, signal });
  let line = 0;
  for await (const batch of splitRecords(stream, '\n', longest)) {
    for (const { text } of batch) {
      line++;
      // Trimming also takes off a byte-order mark.
      const trimmed = text.trim();
      if (trimmed) yield { line, record: parseObject(trimmed) };
    }
    onProgress?.(stream.bytesRead / bytes);
  }
}

/** Undefined when the file is no log of a known agent. */
export async function openLog(file: string): Promise<LogFile | undefined> {
  const stats = await fs.promises.stat(file);
  const facts = { file, bytes: stats.size, modifiedAt: Math.round(stats.mtimeMs) };
  for await (const { line, record } of records(facts)) {
    for (const format of formats) {
      const header = record && format.header(record, file);
      if (header) return { ...header, ...facts, format };
    }
    if (line > headLength) break;
  }
  return undefined;
}

function attempt(read: ReturnType<Format['reader']>, record: LogRecord | undefined): Item[] | keyof Skipped {
  try {
    return record ? (read(record) ?? 'unknown') : 'broken';
  } catch {
    return 'broken';
  }
}

/** Reads only the head of the log. */
export async function firstPrompt(log: LogFile): Promise<string | undefined> {
  const read = log.format.reader();
  const first = new FirstPrompt();
  for await (const { line, record } of records(log)) {
    const items = attempt(read, record);
    for (const item of Array.isArray(items) ? items : []) first.add(item);
    if (first.settled || line > headLength) break;
  }
  return first.text;
}

/** The share of the time that the first of the two passes takes. */
const surveyShare = 0.3;

/** Yields the conversation without its undone turns, and counts unreadable records in `skipped`. */
export async function* readLog(log: LogFile, skipped: Skipped, { signal, onProgress }: Watch): AsyncGenerator<Timed> {
  const pass = (from: number, to: number) =>
    records(log, { signal, onProgress: (share) => onProgress?.(from + share * (to - from)) });
  const survey = log.format.survey();
  for await (const { line, record } of pass(0, surveyShare)) if (record) survey.add(record, line);

  const abandoned = survey.abandoned();
  const read = log.format.reader();
  for await (const { line, record } of pass(surveyShare, 1)) {
    // An abandoned record is still read, since it may name the model of those that follow.
    const items = attempt(read, record);
    if (typeof items === 'string') skipped[items]++;
    else if (!abandoned(line)) {
      const time = record?.timestamp ?? record?.time;
      const at = (typeof time === 'number' ? new Date(time).getTime() : Date.parse(String(time))) || undefined;
      for (const written of items) {
        const item = survey.amend ? survey.amend(written) : written;
        if (item) yield { item, at };
      }
    }
  }
}

/** Finds the user's first message, skipping a slash command that the model did not answer, such as /clear. */
export class FirstPrompt {
  text?: string;
  settled = false;

  add(item: Item): void {
    if (this.settled) return;
    if (item.type === 'reply') this.settled = this.text !== undefined;
    if (item.type !== 'prompt' || !item.text.trim()) return;
    this.text = item.text;
    this.settled = !item.command;
  }
}
