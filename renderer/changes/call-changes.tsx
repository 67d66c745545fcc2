import './changes.css';
import { counted } from '../../src/protocol/text/figures.ts';
import type { CallEntry } from '../../src/protocol/views/transcript-rows.ts';
import { undoesReversal } from '../../src/protocol/views/transcript-rows.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { usePages } from '../state/pages.ts';
import { useSession } from '../state/session.ts';
import { viewFile } from '../viewer/viewing.ts';
import { arrivalNote, named } from './revert-preview.tsx';
import { askToRevert, redo } from './reverting.tsx';

const mostListed = 6;

function netEffects({ changes = [] }: CallEntry, arrived: string[]) {
  const files = new Map<string, { before?: string; after?: string }>();
  for (const { path, before, after } of changes.flatMap((event) => event.files)) {
    files.set(path, { before, ...files.get(path), after });
  }
  return [...files]
    .filter(([path, { before, after }]) => before !== after && !arrived.includes(path))
    .map(([path, { before, after }]) => ({ path, effect: after ? (before ? 'changed' : 'created') : 'deleted' }));
}

/** Returns the sequence number of the revert that has undone the whole call, if that is still in force. */
function useRevertOf({ called, changes }: CallEntry): number | undefined {
  return usePages(({ transcript: { reversals } }) => {
    const last = reversals.findLast((event) => event.type === 'files.reverted' && event.callId === called.callId);
    return last && last.seq > (changes?.at(-1)?.seq ?? 0) && !undoesReversal(reversals, last) ? last.seq : undefined;
  });
}

/** The files that changed while a command or a sub-agent ran. A file tool's card shows its diff instead. */
export function CallChanges({ call }: { call: CallEntry }) {
  const sessionId = useSession((session) => session.id) ?? '';
  const undoing = useRevertOf(call);
  const { called, changes = [], checkpointFailure, agent } = call;
  const arrived = [...new Set(changes.flatMap((event) => event.arrived ?? []))];
  const files = agent || changes.some(({ by }) => by === 'command') ? netEffects(call, arrived) : [];
  const uncovered = [...new Set(changes.flatMap((event) => event.uncovered ?? []))];
  const count = files.length + uncovered.length + arrived.length;
  if (count === 0 && checkpointFailure === undefined) return null;
  const undo = () =>
    askToRevert({ sessionId, scope: { type: 'call', callId: called.callId } }, 'Undo these changes?', 'Undo');
  return (
    <div className={undoing ? 'call-changes undone' : 'call-changes'}>
      <div className="row">
        {checkpointFailure === undefined ? (
          <span className="grow dim">
            {counted(count, 'file')} changed while this ran{undoing && ' · undone'}
          </span>
        ) : (
          <span className="grow asking">No checkpoint, so this cannot be undone: {checkpointFailure}.</span>
        )}
        {undoing ? (
          <LinkButton needs="changes.redo" onClick={() => attempt(redo(sessionId, undoing))}>
            Redo
          </LinkButton>
        ) : (
          <LinkButton
            needs="changes.revert"
            disabled={checkpointFailure !== undefined || files.length === 0}
            onClick={undo}
          >
            Undo…
          </LinkButton>
        )}
      </div>
      <ul className="plain-list">
        {files.slice(0, mostListed).map(({ path, effect }) => (
          <li key={path} className="row">
            <span className="call-effect dim">{effect}</span>
            <button
              type="button"
              className="mono clip"
              disabled={effect === (undoing ? 'created' : 'deleted')}
              onClick={() => viewFile({ sessionId, path })}
            >
              <ExactText text={path} />
            </button>
          </li>
        ))}
        {files.length > mostListed && <li className="dim">and {files.length - mostListed} more</li>}
      </ul>
      {uncovered.length > 0 && <p className="asking">Too large or unreadable to undo: {named(uncovered)}.</p>}
      {arrived.length > 0 && <p className="asking">{arrivalNote(arrived)}</p>}
    </div>
  );
}
