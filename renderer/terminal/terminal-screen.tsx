import { useEffect, useRef, useState } from 'react';
import { attempt } from '../state/alert.ts';
import { useTerminals } from '../state/terminals.ts';

export function TerminalScreen({ id, ofAgent }: { id: string; ofAgent: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  const [connected, setConnected] = useState(false);
  const wanted = useTerminals((state) => state.wanted && state.selected === id);

  useEffect(() => {
    const mounted = new AbortController();
    const connect = async () => {
      const { connectScreen } = await import('./connect-screen.ts');
      if (!host.current || mounted.signal.aborted) return;
      await connectScreen(host.current, { id, ofAgent }, mounted.signal);
      setConnected(true);
    };
    attempt(connect());
    return () => mounted.abort();
  }, [id, ofAgent]);

  useEffect(() => {
    if (!connected || !wanted) return;
    host.current?.querySelector('textarea')?.focus();
    useTerminals.setState({ wanted: false });
  }, [connected, wanted]);

  return (
    <div className="terminal-screen">
      <div ref={host} className={ofAgent ? 'scrolls' : undefined} />
    </div>
  );
}
