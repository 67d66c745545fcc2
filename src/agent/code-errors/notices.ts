// A language server's trouble costs one notice. Sightline's folder remembers which were given, so new sessions are quiet.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { statsOf } from '../../platform/paths.ts';
import type { ServerTrouble } from '../../protocol/language-servers.ts';
import { rootOf } from '../session/lineage.ts';
import type { SessionScope } from '../session/scope.ts';

const week = 7 * 24 * 60 * 60_000;

/** What each kind of trouble is about, and how long it is until a new session may hear of it again. */
const kinds: Record<ServerTrouble['kind'], { about: ('server' | 'project')[]; quietMs: number }> = {
  missing: { about: ['server'], quietMs: Number.POSITIVE_INFINITY },
  untrusted: { about: ['project'], quietMs: Number.POSITIVE_INFINITY },
  unsandboxed: { about: [], quietMs: Number.POSITIVE_INFINITY },
  slow: { about: ['server', 'project'], quietMs: week },
  refused: { about: ['server', 'project'], quietMs: week },
  crashed: { about: ['server', 'project'], quietMs: week },
};

/** The notice goes to the session that the user reads, even when a sub-agent has met the trouble. */
export function tellOfTroubles(scope: SessionScope, troubles: ServerTrouble[]): void {
  const { log, workdir } = rootOf(scope);
  for (const { kind, server, text } of troubles) {
    const { about, quietMs } = kinds[kind];
    const subject = about.map((part) => (part === 'server' ? server : log.project)).join('\0');
    const mark = path.join(workdir.home, 'notices', `${kind}-${hash('sha256', subject).slice(0, 16)}`);
    const given = statsOf(mark)?.mtimeMs;
    if (given !== undefined && Date.now() - given < quietMs) continue;
    const level = kind === 'slow' || kind === 'crashed' ? 'warning' : 'info';
    log.append({ type: 'notice', level, text: workdir.secrets.knownRedactor()(text) });
    fs.mkdirSync(path.dirname(mark), { recursive: true });
    fs.writeFileSync(mark, '');
  }
}
