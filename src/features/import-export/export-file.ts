// Reads a JSON Lines export, and checks each line before anything relies on it.
import fs from 'node:fs';
import { z } from 'zod';
import type { Skipped } from '../../protocol/commands/import-export.ts';
import { forgeTextType } from '../../protocol/events/attachments.ts';
import { type EventBody, eventBodySchema, eventTypes } from '../../protocol/events/events.ts';
import { blobsNamedBy, type EmbeddedFiles, embeddedSchema } from './embedded-files.ts';
import { records, type Watch } from './formats/log-file.ts';
import { omitted } from './sanitise.ts';

export interface ExportFile {
  file: string;
  bytes: number;
  /** The id and the project that its first session had. */
  sessionId: string;
  folder: string;
}

export interface Line extends EmbeddedFiles {
  sessionId: string;
  seq: number;
  at: number;
  body: EventBody;
}

/** In characters. One line holds all that was attached to a message. */
const longestLine = 400 * 1024 * 1024;

const envelopeSchema = embeddedSchema.extend({
  type: z.string(),
  sessionId: z.string(),
  seq: z.int().positive(),
  at: z.int().nonnegative(),
});
const headSchema = z.object({ type: z.literal('session.created'), sessionId: z.string(), project: z.string() });

/** Undefined when the file is no export. */
export async function openExport(file: string): Promise<ExportFile | undefined> {
  const { size: bytes } = await fs.promises.stat(file);
  for await (const { record } of records({ file, bytes })) {
    const head = headSchema.safeParse(record).data;
    return head && { file, bytes, sessionId: head.sessionId, folder: head.project };
  }
  return undefined;
}

/** Blob and call ids become file names, so they must be plain. A rewind may only lead back. */
function isSound(body: EventBody, seq: number): boolean {
  if (body.type === 'session.rewound') return body.to > 0 && body.to < seq;
  if (body.type === 'session.created') return seq === 1;
  if ('callId' in body && !/^[\w-]*$/.test(body.callId ?? '')) return false;
  return blobsNamedBy(body).every(
    ({ blob, mediaType }) =>
      /^[\da-f]{64}$/.test(blob) &&
      (mediaType === forgeTextType || /^(image\/(png|jpeg|gif|webp)|text\/plain)$/.test(mediaType)),
  );
}

/** A malformed or unknown event becomes a placeholder, and is counted in `skipped`. */
export async function* readExport(file: ExportFile, skipped: Skipped, watch: Watch): AsyncGenerator<Line> {
  for await (const { record } of records(file, watch, longestLine)) {
    const envelope = envelopeSchema.safeParse(record).data;
    if (!envelope) {
      skipped[typeof record?.type === 'string' && !eventTypes.has(record.type) ? 'unknown' : 'broken']++;
      continue;
    }
    const parsed = eventBodySchema.safeParse(record).data;
    const body = parsed && isSound(parsed, envelope.seq) ? parsed : undefined;
    if (!body) skipped[eventTypes.has(envelope.type) ? 'broken' : 'unknown']++;
    yield { ...envelope, body: body ?? omitted() };
  }
}
