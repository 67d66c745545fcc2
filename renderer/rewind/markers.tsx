// The transcript's rows for the user's reverts, commits and rewinds.

import { counted } from '../../src/protocol/text/figures.ts';
import type { Row } from '../../src/protocol/views/transcript-rows.ts';
import { named } from '../changes/revert-preview.tsx';
import { offeringPartial, redo } from '../changes/reverting.tsx';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { showModal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { usePages } from '../state/pages.ts';
import { useSession } from '../state/session.ts';

type RowOf<Kind extends Row['kind']> = Extract<Row, { kind: Kind }>;

const rewinds = {
  conversation: 'Rewound to here',
  files: 'Files rewound',
  both: 'Rewound to here, with the files',
};

const useNotUndone = (seq: number | undefined) =>
  usePages(({ transcript }) => seq !== undefined && !transcript.reversals.some(({ undoes }) => undoes === seq));

const Paths = ({ label, paths }: { label: string; paths: string[] }) => (
  <span className="clip">
    {label} <ExactText text={named(paths)} />
  </span>
);

export function RevertMarker({ row: { seq, undoes, paths } }: { row: RowOf<'reverted'> }) {
  const sessionId = useSession((session) => session.id) ?? '';
  const stands = useNotUndone(seq);
  return (
    <p className="marker">
      <Paths label={undoes ? 'You put back changes to' : 'You reverted changes to'} paths={paths} />
      {stands && !undoes && <LinkButton onClick={() => attempt(redo(sessionId, seq))}>Redo</LinkButton>}
    </p>
  );
}

export function CommitMarker({ row: { commit, paths } }: { row: RowOf<'committed'> }) {
  return (
    <p className="marker">
      <Paths label={`You committed ${commit.slice(0, 7)}:`} paths={paths} />
    </p>
  );
}

/** Asks first if undoing the rewind would stop a turn or remove messages that were sent since. */
async function undoRewind(row: RowOf<'rewound'>, seq: number): Promise<void> {
  const { id: sessionId = '', state } = useSession.getState();
  const sent = row.what === 'files' ? [] : await call('session.messages', { sessionId });
  const messages = sent.filter((message) => message.seq > seq).length;
  const undo = async () => {
    if (state.turn) await call('session.interrupt', { sessionId });
    await offeringPartial((partial) => call('rewind.undo', { sessionId, seq, partial }));
  };
  if (messages === 0 && !state.turn) await undo();
  else {
    showModal(
      <Confirmation title="Take this back?" verb={state.turn ? 'Interrupt and go back' : 'Go back'} act={undo}>
        {state.turn && <p>The running turn will be interrupted.</p>}
        {messages > 0 && (
          <p>
            The {counted(messages, 'message')} that you sent since will leave the conversation, with the replies. What
            those did to files stays.
          </p>
        )}
      </Confirmation>,
    );
  }
}

export function RewindMarker({ row }: { row: RowOf<'rewound'> }) {
  const { made, undoes, what } = row;
  const stands = useNotUndone(made);
  return (
    <p className="marker">
      {undoes ? 'Rewind undone' : rewinds[what]}
      {stands && made && (
        <LinkButton onClick={() => attempt(undoRewind(row, made))}>{undoes ? 'Rewind again' : 'Undo'}</LinkButton>
      )}
    </p>
  );
}
