import './changes.css';
import type { Gaps, RevertPreview } from '../../src/protocol/events/changes.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Callout } from '../controls/callout.tsx';
import { FileGroup, FilesByAuthor } from './file-group.tsx';

const effects = { restore: 'comes back', delete: 'is deleted', change: 'changes back', conflict: 'stays' };

export const named = (paths: string[]): string =>
  paths.slice(0, 3).join(', ') + (paths.length > 3 ? ` and ${paths.length - 3} more` : '');

const writable = ({ files }: RevertPreview) => files.filter(({ effect }) => effect !== 'conflict');

export const canRevert = (preview: RevertPreview | undefined): boolean => !!preview && writable(preview).length > 0;

/** What the user agrees to by going ahead from this preview. The engine refuses a kind of risk that it did not show. */
export const consentTo = (preview: RevertPreview) => ({
  confirmed: writable(preview).some(({ by }) => by === 'command'),
  partial: preview.failed.length > 0 || writable(preview).length < preview.files.length,
  shown: preview.files,
});

export const arrivalNote = (paths: string[]): string =>
  `Not reverted or committed here: ${named(paths)}. A command brought ${paths.length > 1 ? 'them' : 'it'} from an ignored place or from outside the project, and there may be no other copy.`;

export function GapNotes({ failed, uncovered, arrived, imported }: Gaps) {
  const causes = [...new Set(failed.map(({ cause }) => cause))].join('; ');
  return (
    <>
      {causes && (
        <Callout
          level="warning"
          text={`No checkpoint for ${counted(failed.length, 'call')}, whose changes are unknown and cannot be undone: ${causes}.`}
        />
      )}
      {uncovered.length > 0 && (
        <Callout level="warning" text={`Changed, but too large or unreadable to undo: ${named(uncovered)}.`} />
      )}
      {arrived && <Callout level="warning" text={arrivalNote(arrived)} />}
      {imported && (
        <Callout
          level="info"
          text="The changes of imported turns cannot be reviewed or undone here. Their edits are shown under their steps."
        />
      )}
    </>
  );
}

const effectOf = ({ effect }: RevertPreview['files'][number]) => (
  <small className={effect === 'delete' ? 'figure bad' : 'figure dim'}>{effects[effect]}</small>
);

export function RevertPreviewList({ preview }: { preview: RevertPreview }) {
  return (
    <>
      {preview.files.length === 0 && <p className="dim">No file has a change left to revert.</p>}
      <FileGroup
        beside={effectOf}
        title="Edited since"
        hint="Reverting would lose later edits to the same lines, so these are left alone."
        files={preview.files.filter(({ effect }) => effect === 'conflict')}
      />
      <FilesByAuthor files={writable(preview)} beside={effectOf} />
      <GapNotes {...preview} />
    </>
  );
}
