// Imports one of Sightline's own exports.
import { createHash, hash } from 'node:crypto';
import fs from 'node:fs';
import type { ImportReport, Skipped } from '../../protocol/commands/import-export.ts';
import { counted } from '../../protocol/text/figures.ts';
import { eventLines } from './export.ts';
import { type ExportFile, readExport } from './export-file.ts';
import type { Watch } from './formats/log-file.ts';
import { type ImportSetup, importAs, skips, unchanged, type Verdict } from './import-log.ts';
import { Restoration } from './restoration.ts';

async function digestOf(pieces: Iterable<string> | AsyncIterable<Buffer>): Promise<string> {
  const digest = createHash('sha256');
  for await (const piece of pieces) digest.update(piece);
  return digest.digest('hex');
}

function account({ added, subAgents, missing }: Restoration): string {
  const some = (count: number, noun: string) => (count > 0 ? [counted(count, noun)] : []);
  const list = (pieces: string[]) => new Intl.ListFormat('en-GB').format(pieces);
  const kept = [counted(added.messages, 'message'), counted(added.calls, 'call'), ...some(subAgents, 'sub-agent')];
  const lacking = [
    ...some(missing.events, 'event'),
    ...some(missing.blobs, 'attached file'),
    ...some(missing.subAgents, 'sub-agent'),
  ];
  return `Imported ${list(kept)} from a Sightline export.${lacking.length > 0 ? ` It lacks ${list(lacking)}.` : ''}`;
}

/** The same file always becomes the same session of a project, and never adds to one that is there. */
export async function restoreExport(source: ExportFile, setup: ImportSetup, watch: Watch): Promise<ImportReport> {
  const { file, bytes, sessionId } = source;
  const { ledger, home, root } = setup;
  const digest = await digestOf(fs.createReadStream(file, { end: bytes - 1, signal: watch.signal }));
  const original = ledger.summary(sessionId);
  if (
    original?.project === root &&
    !original.parentId &&
    digest === (await digestOf(eventLines(ledger, home, sessionId)))
  ) {
    return { file, outcome: 'unchanged', message: 'This session is already here.', sessionId, title: original.title };
  }

  const idOf = (id: string) => hash('sha256', JSON.stringify([root, digest, id])).slice(0, 16);
  return importAs(idOf(sessionId), file, ledger, async (): Promise<Verdict> => {
    if (ledger.summary(idOf(sessionId))) return unchanged;
    const restoration = new Restoration(setup, idOf);
    const skipped: Skipped = { broken: 0, unknown: 0 };
    let items = 0;
    for await (const line of readExport(source, skipped, watch)) {
      if (restoration.add(line)) items++;
      else skipped.broken++;
    }
    restoration.publish({ type: 'session.imported', agent: 'Sightline', file, bytes, items, hash: digest });
    return { outcome: 'imported', message: account(restoration) + skips(skipped) };
  });
}
