import { Component, type ReactNode } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Callout } from './callout.tsx';

/** Shows a failure to draw its children in their place. Without it, one bad row would blank the window for good. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: describeProblem(error).message };
  }

  override render() {
    const { failure } = this.state;
    if (failure === undefined) return this.props.children;
    return <Callout level="error" text={`This could not be shown (${failure}). View > Reload tries again.`} />;
  }
}
