import type { Scope } from '../../src/protocol/events/changes.ts';
import { PushButton } from '../branches/push-button.tsx';
import { PullRequestSection } from '../pull-requests/pull-request-section.tsx';
import { CommitButton } from './commit-button.tsx';

interface NextStepsProps {
  sessionId?: string;
  /** The changes that the list above shows. */
  scope: Scope;
}

/** What follows a review, under the list of files. It shows even when no file has changed. */
export function NextSteps({ sessionId, scope }: NextStepsProps) {
  return (
    <div className="changes-next">
      <div className="row changes-actions">
        <CommitButton sessionId={sessionId} scope={scope} />
        <PushButton sessionId={sessionId} />
      </div>
      <PullRequestSection sessionId={sessionId} />
    </div>
  );
}
