// Reverting, and taking a revert back. Each asks first when the user's own work may be at stake.

import type { Scope } from '../../src/protocol/events/changes.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { LoadingOrError } from '../controls/callout.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { showModal } from '../modal/modal.tsx';
import { call } from '../state/bridge.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { refreshChanges, whenFilesChange } from './refresh.ts';
import { canRevert, consentTo, RevertPreviewList } from './revert-preview.tsx';

export interface Selection {
  sessionId: string;
  scope: Scope;
  paths?: string[];
  ids?: string[];
}

const needConsent = new Set(['changes.unconfirmed', 'changes.conflict', 'checkpoint.failed']);

function RevertQuestion({ selection, title, verb }: { selection: Selection; title: string; verb: string }) {
  const { value: preview, problem } = useEngineQuery('changes.preview', selection, { refreshOn: whenFilesChange });
  const consent = preview && consentTo(preview);
  return (
    <Confirmation
      title={title}
      verb={consent?.partial ? `${verb} the rest` : verb}
      disabled={!canRevert(preview)}
      act={() => call('changes.revert', { ...selection, ...consent }).finally(refreshChanges)}
    >
      {preview ? <RevertPreviewList preview={preview} /> : <LoadingOrError problem={problem} />}
    </Confirmation>
  );
}

export const askToRevert = (selection: Selection, title: string, verb = 'Revert'): void =>
  showModal(<RevertQuestion selection={selection} title={title} verb={verb} />);

export async function revert(selection: Selection): Promise<void> {
  try {
    await call('changes.revert', selection);
  } catch (error) {
    if (!needConsent.has(describeProblem(error).code)) throw error;
    askToRevert(selection, 'Revert this change?');
  } finally {
    refreshChanges();
  }
}

/** Tries the whole of `work` and, if some files are in conflict, offers the rest. */
export async function offeringPartial(work: (partial: boolean) => Promise<unknown>): Promise<void> {
  try {
    await work(false);
  } catch (error) {
    const { code, message } = describeProblem(error);
    if (code !== 'changes.conflict') throw error;
    showModal(
      <Confirmation title="Some files were edited since" verb="Go on without them" act={() => work(true)}>
        <p>{message}</p>
      </Confirmation>,
    );
  }
}

export const redo = (sessionId: string, seq: number): Promise<void> =>
  offeringPartial((partial) => call('changes.redo', { sessionId, seq, partial }));
