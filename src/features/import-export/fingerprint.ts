import { createHash } from 'node:crypto';
import type { EventOf } from '../../protocol/events/events.ts';
import type { Item } from './formats/format.ts';
import { type LogFile, readLog, type Watch } from './formats/log-file.ts';

/** Raise this whenever the same log would be read into other items. */
const reading = 2;

/** Tells whether a log still begins with what was imported of it. */
export class Fingerprint {
  items = 0;
  readonly #digest = createHash('sha256');

  /** Titles and exit codes are left out, since later lines of the log may decide them. */
  add(item: Item): void {
    if (item.type === 'title') return;
    this.#digest.update(JSON.stringify(item.type === 'result' ? { ...item, exitCode: undefined } : item));
    this.items++;
  }

  get value() {
    return { items: this.items, hash: this.#digest.copy().digest('hex'), reading };
  }
}

/** That of an earlier import. If logs were read another way then, it is taken again from as much as was imported. */
export async function fingerprintOf(earlier: EventOf<'session.imported'>, log: LogFile, { signal }: Watch) {
  if (earlier.reading === reading || log.bytes < earlier.bytes) return earlier;
  const fingerprint = new Fingerprint();
  const head = { ...log, bytes: earlier.bytes };
  for await (const { item } of readLog(head, { broken: 0, unknown: 0 }, { signal })) fingerprint.add(item);
  return fingerprint.value;
}
