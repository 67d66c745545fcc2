import { useEffect, useRef, useState } from 'react';
import { attempt } from '../state/alert.ts';
import { useTerminals } from '../state/terminals.ts';

export function TerminalScreen({ id }: { id: string }) {
  const host = useRef<HTMLDivElement>(null);
  const [connected, setConnected] = useState(false);
  const wanted = useTerminals((state) => state.wanted && state.selected === id);

  useEffect(() => {
    const mounted = new AbortController();
    const connect = async () => {
      const { connectScreen } = await import('./connect-screen.ts');
      if (!host.current || mounted.signal.aborted) return;
      await connectScreen(host.current, id, mounted.signal);
      setConnected(true);
    };
    attempt(connect());
    return () => mounted.abort();
  }, [id]);

  useEffect(() => {
    if (!connected || !wanted) return;
    host.current?.querySelector('textarea')?.focus();
    useTerminals.setState({ wanted: false });
  }, [connected, wanted]);

  return (
    <div className="terminal-screen">
      <div ref={host} />
    </div>
  );
}
