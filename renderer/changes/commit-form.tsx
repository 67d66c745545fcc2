import { useState } from 'react';
import type { KeptFile } from '../../src/protocol/events/changes.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { closeModal, Modal, showModal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { useDraft } from '../state/view.ts';
import { FilesByAuthor } from './file-group.tsx';
import { refreshChanges, whenFilesChange } from './refresh.ts';
import { named } from './revert-preview.tsx';
import type { Selection } from './reverting.tsx';

function editsNote({ mixed, edited }: KeptFile): string {
  if (!mixed) return 'without later edits';
  return edited ? 'with some of your edits' : 'with your edits';
}

function KeptList({ reviewed, files }: { reviewed: Selection; files: KeptFile[] }) {
  if (files.length === 0) return <p className="dim">Nothing is kept.</p>;
  const beside = (file: KeptFile) => (
    <>
      {(file.mixed || file.edited) && <small className="asking">{editsNote(file)}</small>}
      <LinkButton
        aria-label={`Leave out ${file.path}`}
        onClick={() => attempt(call('changes.keep', { ...reviewed, ids: file.ids, kept: false }))}
      >
        Leave out
      </LinkButton>
    </>
  );
  return (
    <div className="kept-list">
      <FilesByAuthor files={files} beside={beside} />
    </div>
  );
}

function LeftOut({ paths }: { paths: string[] }) {
  return (
    <Modal title="Committed, but not everything">
      <p className="stack modal-body">Left out as ignored, or as another repository’s: {named(paths)}.</p>
      <div className="row modal-foot">
        <Button onClick={closeModal}>Done</Button>
      </div>
    </Modal>
  );
}

/** The model's draft never replaces what the user has typed, which is kept until the commit is made. */
export function CommitForm({ reviewed }: { reviewed: Selection }) {
  const { sessionId, scope } = reviewed;
  const kept = useEngineQuery('changes.kept', { sessionId, scope }, { refreshOn: whenFilesChange });
  const [typed, setTyped] = useDraft(`commit:${sessionId}`);
  const [wantsDraft] = useState(typed === '');
  const [touched, setTouched] = useState(!wantsDraft);
  const draft = useEngineQuery('changes.draftMessage', wantsDraft && { sessionId, scope });
  const problem = draft.problem ?? draft.value?.problem;
  const message = touched ? typed : (draft.value?.message ?? '');
  const commit = async () => {
    const ids = kept.value?.flatMap((file) => file.ids);
    const { leftOut } = await call('changes.commit', { sessionId, scope, message, ids }).finally(refreshChanges);
    setTyped('');
    if (leftOut.length > 0) showModal(<LeftOut paths={leftOut} />);
  };
  return (
    <Confirmation
      title="Commit the kept changes"
      verb="Commit"
      disabled={!message.trim() || !kept.value?.length}
      act={commit}
    >
      <p className="dim">Only what you kept. Your other staged and unstaged work stays as it is.</p>
      {kept.value ? <KeptList reviewed={reviewed} files={kept.value} /> : <LoadingOrError problem={kept.problem} />}
      <textarea
        className="field commit-message"
        aria-label="Commit message"
        placeholder={touched || problem ? 'Say what changed, and why' : 'The model is drafting a message…'}
        value={message}
        onChange={(event) => {
          setTouched(true);
          setTyped(event.target.value);
        }}
      />
      {problem && <Callout level="info" text={`The model did not draft a message. ${problem}`} />}
    </Confirmation>
  );
}
