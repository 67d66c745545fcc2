// The files that an event names, which a JSON Lines export carries in that event's line.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Blobs } from '../../ledger/blobs.ts';
import type { ImageRef } from '../../protocol/events/conversation.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';

/** In bytes. Of a larger output, the export has only the head and tail that the event holds. */
const largestOutput = 8_000_000;

const texts = z.record(z.string(), z.string()).optional();

export const embeddedSchema = z.object({
  /** Images and attachments in base64, by name. Each goes with the first event that names it. */
  blobs: texts,
  /** The whole of a long output, by the path that the event's `output` gives for it. */
  outputs: texts,
});
export type EmbeddedFiles = z.infer<typeof embeddedSchema>;

export const blobsNamedBy = (event: object): ImageRef[] => {
  const { attachments = [], images = [] } = event as { attachments?: ImageRef[]; images?: ImageRef[] };
  return [...attachments, ...images];
};

/** Reads only the call's own files, since an output may spell any path. A fork's lie in its source's folder. */
function outputsOf(event: SessionEvent, home: string): [string, string][] {
  if (event.type !== 'tool.finished') return [];
  const folder = path.join(home, 'outputs');
  return event.output
    .split(folder)
    .slice(1)
    .flatMap((rest): [string, string][] => {
      const [within = '', callId] = /^[/\\]\w+[/\\](\w+)(?:\.\w+)*?\.txt/.exec(rest) ?? [];
      const file = folder + within;
      const size = callId === event.callId ? fs.statSync(file, { throwIfNoEntry: false })?.size : undefined;
      return size && size <= largestOutput ? [[file, fs.readFileSync(file, 'utf8')]] : [];
    });
}

export function fileEmbedder(home: string, store: Blobs): (event: SessionEvent) => EmbeddedFiles {
  const embedded = new Set<string>();
  const ifAny = (entries: [string, string][]) => (entries.length > 0 ? Object.fromEntries(entries) : undefined);
  return (event) => {
    const blobs = blobsNamedBy(event).flatMap(({ blob }): [string, string][] => {
      const bytes = embedded.has(blob) ? undefined : store.read(blob);
      embedded.add(blob);
      return bytes ? [[blob, bytes.toString('base64')]] : [];
    });
    return { blobs: ifAny(blobs), outputs: ifAny(outputsOf(event, home)) };
  };
}
