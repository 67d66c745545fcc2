import { Component, type ReactNode } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Callout } from './callout.tsx';

/** Shows an error in place of children that fail to draw, so that one bad row cannot blank the window. */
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
