import { awaitsUser, type TerminalInfo } from '../../src/protocol/terminals.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { useSession } from '../state/session.ts';
import { openSession, useSessionList } from '../state/session-list.ts';
import { isBusy } from '../state/session-tree.ts';
import { isLive } from '../state/terminal-tabs.ts';
import { hideTerminal, showTerminal, useTerminalPane, useTerminals } from '../state/terminals.ts';

function describe({ title, ports, waitsFor }: TerminalInfo): string {
  if (ports.length === 0 || waitsFor === 'user') return title.replace(/\s+/g, ' ');
  return `${/\bdev\b(?!\/)/.test(title) ? 'dev server' : 'server'} on ${ports.slice(0, 3).join(', ')}`;
}

/** Says what keeps running anywhere in the project, and leads to its terminal. */
export function RunningCommands() {
  const shown = useSession((session) => session.id);
  const leftRunning = useSession(({ state }) => state.leftRunning);
  const nodes = useSessionList((list) => list.nodes);
  const { terminals, surfaced } = useTerminals();
  const { open, current } = useTerminalPane();
  const inTurn = ({ sessionId = '' }: TerminalInfo) => isBusy(nodes.get(sessionId)?.session ?? { status: 'idle' });
  const asks = (one: TerminalInfo) => one.sessionId !== undefined && awaitsUser(one, inTurn(one));
  // The window does not follow the calls of other sessions, so it goes by a port or by the end of their turn.
  const keepsRunning = (one: TerminalInfo) =>
    !one.sessionId ||
    surfaced.includes(one.id) ||
    (one.ports.length > 0 && leftRunning.some(({ terminalId }) => terminalId === one.id)) ||
    (one.sessionId !== shown && (asks(one) || one.ports.length > 0 || !inTurn(one)));
  const rank = (one: TerminalInfo) => (asks(one) ? 0 : one.ports.length > 0 ? 1 : one.sessionId ? 2 : 3);
  const running = terminals.filter((one) => isLive(one) && keepsRunning(one)).sort((a, b) => rank(a) - rank(b));
  const [first] = running;
  if (!first) return null;
  const toggle = () => {
    if (open && current === first) return hideTerminal();
    if (first.sessionId) openSession(first.sessionId);
    showTerminal(first.id);
  };
  return (
    <button
      type="button"
      className={asks(first) ? 'status-running asking' : 'status-running'}
      title={running.map(({ title }) => title).join('\n')}
      onClick={toggle}
    >
      <span className="clip">
        Terminal: <ExactText text={describe(first)} />
      </span>
      {asks(first) && ' waits for you'}
      {running.length > 1 && ` and ${running.length - 1} more`}
    </button>
  );
}
