import { type EventReader, withoutBlocking } from '../ledger/event-reader.ts';
import { CheckHistory, type CheckRun } from './check-history.ts';
import { readChecks } from './checks/read-checks.ts';

/** The checks that stood failed at this time, in the turn that was then running. A sub-agent takes them over. */
export async function failingAt(reader: EventReader, time: number): Promise<CheckRun[]> {
  const starts = [...reader.branch({ types: ['turn.started'] })].flat();
  const after = starts.findLast(({ at }) => at <= time)?.seq;
  const commands = new Map<string, string>();
  const checks = new CheckHistory();
  for await (const event of withoutBlocking(reader.branch({ types: ['tool.called', 'tool.finished'], after }))) {
    const { callId, seq, at, tool } = event;
    if (at > time) break;
    if (tool !== 'shell') continue;
    if (event.type === 'tool.called') commands.set(callId, String(event.args.command));
    else if (!event.running) {
      const line = commands.get(callId) ?? '';
      for (const reading of await readChecks({ ...event, command: line }))
        checks.add({ ...reading, seq, line, order: seq });
    }
  }
  return checks.failing;
}
