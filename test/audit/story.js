// Tells a session as another agent's log would, and audits it. Nothing is run.
import { AuditFold } from '../../src/audit/audit-fold.ts';
import { receiptOf } from '../../src/audit/receipt.ts';
import { importedHost, noUsage } from '../../src/protocol/events/models.ts';

export const ask = (text) => ({ ask: text });
export const say = (text) => ({ say: text });
export const run = (command, output = '', exitCode = 0) => ({ tool: 'shell', args: { command }, output, exitCode });
export const edit = (path, from, to) => ({ tool: 'edit', args: { path, old_string: from, new_string: to } });
export const write = (path, content) => ({ tool: 'write', args: { path, content } });
export const read = (path, text) => {
  const output = text.split('\n').map((line, index) => `${String(index + 1).padStart(6)}\t${line}`);
  return { tool: 'read', args: { path }, output: output.join('\n') };
};

let edits = 0;
export const editCode = (path = 'app/price.py') => edit(path, `rate = ${edits}`, `rate = ${++edits}`);

/** A run of pytest in which these tests of tests/test_price.py fail. */
export function pytest(failing = [], { passed = 5 - failing.length, skipped, command = 'pytest' } = {}) {
  const counts = [
    failing.length > 0 && `${failing.length} failed`,
    `${passed} passed`,
    skipped && `${skipped} skipped`,
  ];
  const lines = failing.map((name) => `FAILED tests/test_price.py::${name} - AssertionError`);
  const output = [...lines, `======== ${counts.filter(Boolean).join(', ')} in 0.12s ========`].join('\n');
  return run(command, output, Number(failing.length > 0));
}

function* eventsOf(steps) {
  for (const [index, step] of steps.entries()) {
    const reply = (parts) => ({
      type: 'model.replied',
      origin: { host: importedHost },
      parts,
      stop: 'end',
      usage: noUsage,
    });
    if (step.ask) {
      if (index > 0) yield { type: 'turn.ended', outcome: 'completed' };
      yield* [{ type: 'turn.started' }, { type: 'user.message', text: step.ask }];
    } else if (step.say) yield reply([{ type: 'answer', text: step.say }]);
    else {
      const { tool, args, output = '', narration = '', ...result } = step;
      const callId = `step ${index}`;
      yield reply([{ type: 'call', callId }]);
      yield {
        type: 'tool.called',
        callId,
        tool,
        args,
        subject: args.command ?? args.path ?? '',
        narration: { text: narration },
      };
      yield { type: 'tool.finished', callId, tool, status: 'ok', output, outcome: '', ...result };
    }
  }
  yield { type: 'turn.ended', outcome: 'completed' };
}

export async function audited(steps) {
  const fold = new AuditFold({ root: '/projects/shop' });
  let seq = 0;
  for (const event of eventsOf(steps)) await fold.add({ ...event, seq: ++seq, at: seq });
  const sources = {
    files: fold.findings.files,
    errors: fold.findings.errors,
    dismissed: new Set(),
    versions: fold.versions,
  };
  return Promise.all(fold.turns.map((turn) => receiptOf(turn, sources)));
}

/** Each warning as "stuck at step 5", where the first message is step 0. */
export async function warningsOf(steps) {
  const warnings = (await audited(steps)).flatMap((turn) => turn.warnings);
  return warnings.map(
    ({ kind, callId, standing }) =>
      `${kind}${callId ? ` at ${callId}` : ''}${standing === 'open' ? '' : `, ${standing}`}`,
  );
}
