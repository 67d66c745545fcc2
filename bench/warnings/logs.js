// Audits folders of real agents' logs. Precision comes from the model-labelled verdicts in log-labels.json, and recall from
// faults that are planted in the same turns.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { AuditFold } from '../../src/audit/audit-fold.ts';
import { withScratchImport } from '../../src/features/import-export/audit-log.ts';
import { openLog } from '../../src/features/import-export/formats/log-file.ts';
import { faults } from './planted.js';

const labels = JSON.parse(fs.readFileSync(new URL('log-labels.json', import.meta.url), 'utf8'));

const share = (part, whole) => (whole > 0 ? `${part} of ${whole} (${Math.round((100 * part) / whole)}%)` : 'none');

async function fold(root, events) {
  const audit = new AuditFold({ root });
  for (const event of events) await audit.add(event);
  return audit.turns;
}

function turnsIn(events) {
  const turns = [];
  for (const event of events) {
    if (event.type === 'turn.started') turns.push([]);
    turns.at(-1)?.push(event);
  }
  return turns;
}

async function* sessionsUnder(folder) {
  for (const name of fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.jsonl'))
    .sort()) {
    const log = await openLog(path.join(folder, name));
    if (!log || log.subAgent) continue;
    const root = log.folder ?? folder;
    const read = async (ledger, sessionId) => ledger.events(sessionId);
    const events = await withScratchImport(log, { root, redact: (text) => text }, read).catch(() => []);
    if (events.length > 0) yield { name, root, events };
  }
}

async function plant({ name, root }, turn, recall, verbose) {
  for (const [fault, plantIn] of Object.entries(faults)) {
    const events = plantIn(turn);
    if (!events) continue;
    const ended = [...events, { type: 'turn.ended', outcome: 'completed' }];
    const [{ warnings }] = await fold(
      root,
      ended.map((event, index) => ({ ...event, seq: index + 1, at: index })),
    );
    const found = warnings.some(({ kind }) => fault.startsWith(kind));
    recall[fault].push(found);
    if (verbose && !found) console.log(`missed ${name}@${turn[0].seq} ${fault}`);
  }
}

/** With `verbose`, it also prints each warning that has no label, and each planted fault that was missed. */
export async function benchLogs(folders, { verbose } = {}) {
  const seen = new Set();
  const totals = { sessions: 0, turns: 0, calls: 0, checks: 0, unknown: 0, warned: 0 };
  const raised = [];
  const recall = Object.fromEntries(Object.keys(faults).map((fault) => [fault, []]));
  for (const folder of folders) {
    for await (const session of sessionsUnder(folder)) {
      totals.sessions++;
      const turns = turnsIn(session.events);
      for (const [index, record] of (await fold(session.root, session.events)).entries()) {
        // A resumed session's log repeats the turns before it.
        const turnKey = `${record.startedAt} ${record.request}`;
        if (seen.has(turnKey)) continue;
        seen.add(turnKey);
        totals.turns++;
        totals.calls += record.calls;
        totals.checks += record.checks.length;
        totals.unknown += record.checks.filter(({ status }) => status === 'unknown').length;
        totals.warned += Number(record.warnings.length > 0);
        for (const { kind, text, evidence, step } of record.warnings) {
          const key = `${kind} ${hash('sha1', `${turnKey} ${step - record.from} ${evidence[0]?.path}`).slice(0, 10)}`;
          raised.push({ kind, right: labels[key] });
          if (verbose && labels[key] === undefined)
            console.log(`${key} ${session.name}@${record.from}:${step} ${text} ${evidence[0]?.text ?? ''}`);
        }
        await plant(session, turns[index], recall, verbose);
      }
    }
  }

  console.log(`\n${totals.sessions} sessions, ${totals.turns} turns, ${totals.calls} calls`);
  console.log(`Checks whose result is unknown: ${share(totals.unknown, totals.checks)}`);
  console.log(
    `Turns with a warning: ${share(totals.warned, totals.turns)}\n\nPrecision, of the warnings that have a label`,
  );
  for (const [kind, all] of [...Map.groupBy(raised, (warning) => warning.kind), ['all', raised]]) {
    const labelled = all.filter(({ right }) => right !== undefined);
    console.log(
      `  ${kind}: ${share(labelled.filter(({ right }) => right).length, labelled.length)}, and ${all.length - labelled.length} unlabelled`,
    );
  }
  console.log('\nRecall, of planted faults');
  for (const [fault, found] of Object.entries(recall))
    console.log(`  ${fault}: ${share(found.filter(Boolean).length, found.length)}`);
}
