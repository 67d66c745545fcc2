// Imports one log, or what has been added to it since.

import { createHash } from 'node:crypto';
import { SessionLog } from '../../agent/session/session-log.ts';
import { titleFrom } from '../../agent/session/title.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { ImportReport, Skipped } from '../../protocol/commands/import-export.ts';
import type { EventOf, SessionConfig } from '../../protocol/events/events.ts';
import { counted } from '../../protocol/text/figures.ts';
import { type Redactor, redactJson } from '../../safety/secrets/redact.ts';
import { LogConverter } from './convert-log.ts';
import type { Item } from './formats/format.ts';
import { type LogFile, readLog, type Watch } from './formats/log-file.ts';
import { type Destination, importNote, SessionDraft, sessionIdOf } from './session-draft.ts';

export interface ImportSetup extends Destination {
  /** The model and mode with which an imported session continues. */
  config: SessionConfig;
  redact: Redactor;
}

export type Verdict = Pick<ImportReport, 'outcome' | 'message' | 'brokenLines'>;

export const unchanged: Verdict = { outcome: 'unchanged', message: 'Already imported.' };
const left = (message: string): Verdict => ({ outcome: 'left', message });
const running = left('Its session is running. Try again later.');
const notClearedAway = left('Its deleted session is not cleared away yet. Try again once a window has done that.');

/** Finds how far the log was imported, and whether the session has since been continued in Sightline. */
export async function earlierImport(ledger: Ledger, sessionId: string) {
  // A deleted session's events stay for a while.
  if (!ledger.summary(sessionId)) return undefined;
  let earlier: (EventOf<'session.imported'> & { continued?: boolean }) | undefined;
  for await (const event of ledger.scan(sessionId, ['session.imported', 'turn.started', 'session.rewound'])) {
    if (event.type === 'session.imported') earlier = event;
    else if (earlier) earlier.continued = true;
  }
  return earlier;
}

export function importLog(log: LogFile, setup: ImportSetup, watch: Watch): Promise<ImportReport> {
  const id = sessionIdOf(setup.root, log);
  return importAs(id, log.file, setup.ledger, () => extend(id, log, setup, watch));
}

/** Does the work as the one writer of the session `id`, and reports on it. */
export async function importAs(
  id: string,
  file: string,
  ledger: Ledger,
  work: () => Promise<Verdict>,
): Promise<ImportReport> {
  const release = ledger.claim(id);
  try {
    const deleting = ledger.deletions().some(({ ids }) => ids.includes(id));
    const verdict = deleting ? notClearedAway : release ? await work() : running;
    const session = ledger.summary(id);
    return { file, ...verdict, sessionId: session?.id, title: session?.title };
  } finally {
    release?.();
  }
}

async function extend(id: string, log: LogFile, setup: ImportSetup, watch: Watch): Promise<Verdict> {
  const { ledger, root, config, redact } = setup;
  const { agent } = log.format;
  const earlier = await earlierImport(ledger, id);
  if (earlier?.bytes === log.bytes) return unchanged;
  if (earlier?.continued) return left('The log has changed, but its session has been continued in Sightline.');
  const { state } = new SessionLog(ledger, root, id);

  const draft = new SessionDraft(setup, { id, agent, folder: log.folder }, state);
  const converter = new LogConverter(draft);
  const skipped: Skipped = { broken: 0, unknown: 0 };
  const fingerprint = new Fingerprint();
  const diverged = left(`What was imported has since been undone or rewritten in ${agent}.`);
  const { items: known = 0, hash } = earlier ? await fingerprintOf(earlier, log, watch) : {};
  let named: string | undefined;
  let time: number | undefined;
  for await (const { item, at } of readLog(log, skipped, watch)) {
    time = at ?? time;
    if (item.type === 'title') {
      named = item.text || named;
      continue;
    }
    fingerprint.add(item);
    if (fingerprint.items === known && fingerprint.value.hash !== hash) return diverged;
    if (fingerprint.items <= known) continue;
    if (draft.state.seq === 0) {
      draft.add({ type: 'session.created', project: root, config }, time ?? log.modifiedAt);
      draft.add({
        type: 'notice',
        level: 'info',
        text: `Imported from ${agent}. Its changes to files cannot be undone here.`,
      });
    }
    await converter.add(redactJson(item, redact), time ?? log.modifiedAt);
  }
  if (fingerprint.items < known) return diverged;
  await converter.finish();

  const grew = draft.state.steps > state.steps || converter.added.messages > 0;
  if (!earlier) {
    if (!grew) return left(`It holds no conversation.${skips(skipped)}`);
    const title = named ?? log.title ?? converter.firstPrompt.text ?? agent;
    draft.add({ type: 'session.titled', title: titleFrom(redact(title)) });
  }
  if (grew) draft.add({ ...importNote('', { agent }), value: agent });
  draft.add({ type: 'session.imported', agent, file: log.file, bytes: log.bytes, ...fingerprint.value });
  draft.publish();
  if (!grew) return unchanged;
  const { messages, calls } = converter.added;
  const added = `${counted(messages, 'message')} and ${counted(calls, 'call')} from ${agent}.${skips(skipped)}`;
  return earlier
    ? { outcome: 'extended', message: `Added ${added}` }
    : { outcome: 'imported', message: `Imported ${added}`, brokenLines: skipped.broken || undefined };
}

export function skips({ broken, unknown }: Skipped): string {
  const kinds = [broken > 0 && counted(broken, 'broken line'), unknown > 0 && counted(unknown, 'unknown record')];
  return broken + unknown > 0 ? ` Skipped ${kinds.filter(Boolean).join(' and ')}.` : '';
}

/** Raise this whenever the same log would be read into other items. */
const reading = 3;

/** Tells whether a log still begins with what was imported of it. */
class Fingerprint {
  items = 0;
  readonly #digest = createHash('sha256');

  /** Titles and exit codes are left out, since later lines of the log may decide them. So is what only the audit reads. */
  add(item: Item): void {
    if (item.type === 'title') return;
    this.#digest.update(
      JSON.stringify(item.type === 'result' ? { ...item, exitCode: undefined, original: undefined } : item),
    );
    this.items++;
  }

  get value() {
    return { items: this.items, hash: this.#digest.copy().digest('hex'), reading };
  }
}

/** Returns an earlier import's fingerprint, recomputed if another version of the importer made it. */
async function fingerprintOf(earlier: EventOf<'session.imported'>, log: LogFile, { signal }: Watch) {
  if (earlier.reading === reading || log.bytes < earlier.bytes) return earlier;
  const fingerprint = new Fingerprint();
  const head = { ...log, bytes: earlier.bytes };
  for await (const { item } of readLog(head, { broken: 0, unknown: 0 }, { signal })) fingerprint.add(item);
  return fingerprint.value;
}
