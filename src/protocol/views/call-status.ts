// The current status of a call. Its stored result gives only the status at the time when it returned.
import { outcomeOf, type TerminalInfo } from '../terminals.ts';
import { type CallEntry, terminalOf } from './transcript-rows.ts';

export interface CallStatus {
  outcome: string;
  /** `stopped` is a call that the user rejected or ended, and `waiting` one whose command wants the keyboard. */
  tone: 'fine' | 'failed' | 'stopped' | 'waiting';
}

/** `terminals` are those of this process. With `elsewhere`, another process runs the turn and may own the command. */
export function callStatusOf(call: CallEntry, terminals: TerminalInfo[], elsewhere: boolean): CallStatus {
  const { result, startedAt } = call;
  const id = terminalOf(call);
  const terminal = id === undefined ? undefined : terminals.find((one) => one.id === id);
  if (!result) {
    if (startedAt && terminal?.waitsFor) return { outcome: outcomeOf(terminal), tone: 'waiting' };
    return { outcome: startedAt ? 'running' : 'not started', tone: 'fine' };
  }
  const { status, outcome } = result;
  if (status === 'rejected' || status === 'interrupted') return { outcome, tone: 'stopped' };
  if (status !== 'ok' || result.exitCode) return { outcome, tone: 'failed' };
  if (!result.running || !id) return { outcome, tone: 'fine' };
  if (terminal) return ofCommand(outcomeOf(terminal), terminal.stoppedBy ? undefined : terminal.exitCode, terminal);
  if (call.ended) return ofCommand(call.ended.outcome, call.ended.exitCode);
  return { outcome: elsewhere ? outcome : 'no longer running', tone: 'fine' };
}

function ofCommand(outcome: string, exitCode: number | undefined, terminal?: TerminalInfo): CallStatus {
  if (terminal?.state === 'running') return { outcome, tone: terminal.waitsFor ? 'waiting' : 'fine' };
  return { outcome, tone: exitCode === undefined ? 'stopped' : exitCode === 0 ? 'fine' : 'failed' };
}
