import type { KeptFile } from '../../src/protocol/events/changes.ts';
import { LinkButton } from '../side-panel/panel-parts.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { FilesByAuthor } from './file-group.tsx';
import type { Selection } from './reverting.tsx';

function editsNote({ mixed, edited }: KeptFile): string {
  if (!mixed) return 'without later edits';
  return edited ? 'with some of your edits' : 'with your edits';
}

/** What a commit would hold. */
export function KeptList({ reviewed, files }: { reviewed: Selection; files: KeptFile[] }) {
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
