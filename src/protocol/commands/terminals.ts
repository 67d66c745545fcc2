import { z } from 'zod';
import type { TerminalInfo } from '../terminals.ts';
import { command } from './define.ts';

const ofTerminal = z.object({ terminalId: z.string() });
const size = { cols: z.int().min(2).max(1000), rows: z.int().min(1).max(1000) };

export const terminalCommands = {
  /** Lists the running terminals, and those that exited most recently. */
  'terminals.list': command(z.object({}))<TerminalInfo[]>(),
  /** Opens a shell of the user's own, in the session's worktree if it has one. */
  'terminal.open': command(z.object({ ...size, sessionId: z.string().optional() }))<TerminalInfo>(),
  /** Returns bytes that draw the screen so far; all that follows is pushed as `terminal-data`. */
  'terminal.attach': command(ofTerminal)<{ screen: string; subscription: number }>(),
  'terminal.detach': command(ofTerminal)(),
  /** Confirms that this many pushed characters are drawn. Too many unconfirmed ones hold back the rest. */
  'terminal.ack': command(ofTerminal.extend({ length: z.int() }))(),
  'terminal.write': command(ofTerminal.extend({ data: z.string() }))(),
  'terminal.resize': command(ofTerminal.extend(size))(),
  /** Ends the command and everything that it started. */
  'terminal.stop': command(ofTerminal)(),
  /** Stops the terminal and takes it off the list. */
  'terminal.close': command(ofTerminal)(),
};
