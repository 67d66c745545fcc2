import type { SessionSummary } from '../../src/protocol/session-state.ts';
import { Confirmation } from '../changes/confirmation.tsx';
import { showModal } from '../modal/modal.tsx';
import { call } from '../state/bridge.ts';
import { deleteSession } from '../state/session-list.ts';

export async function askToDelete({ id, title }: SessionSummary): Promise<void> {
  const { bytes } = await call('checkpoints.size', {});
  showModal(
    <Confirmation title="Delete this session?" verb="Delete" act={() => deleteSession(id)}>
      <p>
        “{title || 'Untitled'}” is deleted for good, with its sub-agents, its saved output and its checkpoints. Your
        files stay as they are, and its changes can no longer be undone here.
      </p>
      <p className="dim">The checkpoints of all sessions in this project take {(bytes / 1e6).toFixed(1)} MB.</p>
    </Confirmation>,
  );
}
