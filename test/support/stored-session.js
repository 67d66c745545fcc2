// Writes a long session straight into a ledger. It needs the app's Node, on which SQLite runs.
import { Ledger } from '../../src/ledger/ledger.ts';
import { emptySessionState, foldSessionState, summaryOf } from '../../src/protocol/views/session-state.ts';

const stepsPerTurn = 50;
const stepsPerCompaction = 200;
const origin = { provider: 'compatible', model: 'scripted', wire: 'chat', host: '127.0.0.1' };
const usage = { input: 500, cacheRead: 40_000, cacheWrite: 0, output: 60 };
const text = (label, lines) =>
  Array.from({ length: lines }, (_, line) => `${label} line ${line} `.padEnd(63, 'abcdefghij')).join('\n');

/** Reads, searches, commands and edits, in the mix of a working day. */
function callOf(step) {
  const path = `src/part-${step}.ts`;
  const output = text(`output ${step}`, 32);
  if (step % 10 === 9) {
    const hunks = [
      {
        oldStart: 1,
        oldLines: 3,
        newLines: 3,
        newStart: 1,
        lines: [' export function part() {', '-  return 1;', `+  return ${step};`, ' }'],
      },
    ];
    const diffs = [{ path, change: 'modified', added: 1, removed: 1, hunks }];
    return { tool: 'edit', args: { path }, subject: path, result: { output: 'Edited.', outcome: '+1 −1', diffs } };
  }
  if (step % 10 >= 7) {
    const command = `npm test -- part-${step}`;
    return { tool: 'shell', args: { command }, subject: command, result: { output, outcome: 'exit 0', exitCode: 0 } };
  }
  return { tool: 'read', args: { path }, subject: path, result: { output, outcome: '32 lines' } };
}

const sentenceOf = (step) => `Checking part ${step} for the rounding fault`;

function stepEvents(step) {
  const { tool, args, subject, result } = callOf(step);
  const callId = `call${step}`;
  const parts = [{ type: 'call', callId, name: tool, input: JSON.stringify({ intent: sentenceOf(step), ...args }) }];
  return [
    { type: 'model.replied', origin, parts, stop: 'end', usage, durationMs: 900 },
    { type: 'tool.called', callId, tool, args, subject, narration: { text: sentenceOf(step), source: 'intent' } },
    { type: 'tool.started', callId },
    { type: 'tool.finished', callId, tool, status: 'ok', ...result, durationMs: 4 },
  ];
}

const epoch = (reason) => ({
  type: 'epoch.started',
  reason,
  model: 'compatible/scripted',
  dialect: 'default',
  system: text('system', 60),
  tools: [],
  encoding: 'native',
  vision: true,
  contextWindow: 1_000_000,
});

/** `image(turn)` may give that turn's message an attachment. Returns the session's last state. */
export function storeSession({ home, root, id, calls, config = { mode: 'ask' }, title = `${calls} calls`, image }) {
  const ledger = new Ledger(home);
  let state = emptySessionState;
  const store = (...bodies) => {
    const events = bodies.map((body, index) => ({
      ...body,
      sessionId: id,
      seq: state.seq + 1 + index,
      at: Date.now(),
    }));
    state = events.reduce(foldSessionState, state);
    ledger.append(summaryOf(id, root, state), events);
  };
  store({ type: 'session.created', project: root, config }, { type: 'session.titled', title }, epoch('start'));
  for (let first = 0; first < calls; first += stepsPerTurn) {
    const turn = first / stepsPerTurn + 1;
    if (first > 0 && first % stepsPerCompaction === 0) {
      const summary = { text: `## Goal\nMend parts up to ${first}.`, through: state.seq };
      store(
        { type: 'summary.revised', author: 'model', cause: 'limit', ...summary },
        { type: 'context.compacted', revision: first / stepsPerCompaction, tokens: 100_000, ...summary },
        epoch('compaction'),
      );
    }
    const bytes = image?.(turn);
    const attachments = bytes && [{ name: 'screen.png', mediaType: 'image/png', blob: ledger.blobs.put(bytes) }];
    const steps = Array.from({ length: Math.min(stepsPerTurn, calls - first) }, (_, index) => first + index);
    const answer = `Turn ${turn} is **done**.\n\n- The total now rounds once.\n\n\`\`\`ts\nconst total = round(sum(parts));\n\`\`\``;
    store(
      { type: 'turn.started' },
      { type: 'user.message', inputId: `input${turn}`, text: `Request ${turn}`, attachments, interjected: false },
      ...steps.flatMap(stepEvents),
      { type: 'model.replied', origin, parts: [{ type: 'answer', text: answer }], stop: 'end', usage, durationMs: 900 },
      { type: 'turn.ended', outcome: 'completed' },
    );
  }
  ledger.cacheState(id, state);
  ledger.close();
  return state;
}
