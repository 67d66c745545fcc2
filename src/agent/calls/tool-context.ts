import type { ToolContext } from '../../tools/tool.ts';
import type { Turn } from '../loop/turn.ts';
import { consult } from '../session/consult.ts';
import { modeOf } from '../session/lineage.ts';
import { Gate } from './gate.ts';

/** In characters. Before the first request, the model's window is not known yet. */
export const outputLimit = ({ summaries }: Turn): number => (summaries.limits()?.result ?? 5000) * 4;

/** `releaseLock` is called before any question, since nobody should wait on a lock while the user thinks. */
export function toolContext(
  turn: Turn,
  callId?: string,
  releaseLock?: () => void,
  reads = true,
): ToolContext & { gate: Gate } {
  const { log, workdir, signal } = turn;
  const ask: ToolContext['ask'] = (request) => {
    releaseLock?.();
    return turn.approvals.ask(request, callId);
  };
  const gate = new Gate(turn, ask);
  return {
    gate,
    sessionId: log.id,
    callId: callId ?? '',
    root: workdir.root,
    home: workdir.home,
    settings: workdir.settings(),
    config: () => log.state.config,
    signal,
    vision: log.state.epoch?.vision ?? true,
    outputLimit: outputLimit(turn),
    seen: log.conversation.seen,
    realPath: (given) => workdir.sandbox.realPath(given, { walled: modeOf(turn.session) !== 'full', reads }),
    record: (event) => log.append(event),
    storeImage: (bytes, mediaType) => ({ blob: workdir.ledger.blobs.put(bytes), mediaType }),
    ask,
    permit: (action) => gate.permit({ action }),
    readable: () => gate.readable(),
    consult: (question) => consult(turn, question),
  };
}
