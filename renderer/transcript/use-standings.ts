import { useShallow } from 'zustand/react/shallow';
import { type Standing, standingOf } from '../../src/protocol/views/call-standing.ts';
import { type CallEntry, terminalOf } from '../../src/protocol/views/transcript-rows.ts';
import { useRunsElsewhere } from '../state/session.ts';
import { useTerminals } from '../state/terminals.ts';

/** Returns how any of these calls stands now. Only a command that may still change draws its row again. */
export function useStandings(calls: CallEntry[]): (call: CallEntry) => Standing {
  const ids = calls.filter(({ result }) => !result || result.running).map(terminalOf);
  const terminals = useTerminals(useShallow((all) => all.terminals.filter(({ id }) => ids.includes(id))));
  const elsewhere = useRunsElsewhere();
  return (call) => standingOf(call, terminals, elsewhere);
}
