import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { onSessionChange } from '../state/session.ts';
import { closeBeside, useBeside } from './beside.ts';

onSessionChange(closeBeside);

export function BesideHost() {
  const { kind, content } = useBeside();
  return <ErrorBoundary key={kind}>{content}</ErrorBoundary>;
}
