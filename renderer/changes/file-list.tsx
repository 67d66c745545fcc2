import { type KeyboardEvent, memo } from 'react';
import type { Warning } from '../../src/protocol/audit.ts';
import type { WarningKind } from '../../src/protocol/events/audit.ts';
import type { ChangedFile } from '../../src/protocol/events/changes.ts';
import { DiffCounts } from '../code/diff-view.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { onChords } from '../controls/keys.ts';
import { useViewed } from './viewed.ts';
import type { WarnedFiles } from './warned-files.ts';
import { byWriters, writersTag } from './writers.ts';

const briefly: Record<WarningKind, string> = {
  pin: 'breaks a pin',
  weakened: 'tests weakened',
  silenced: 'check silenced',
  stuck: 'keeps failing',
  claim: 'claim in doubt',
  drift: 'off course',
};

interface RowProps {
  file: ChangedFile;
  warnings?: Warning[];
  viewed: boolean;
  first?: boolean;
  onPick(path: string): void;
}

/** When there is no room for the whole path, the folder is cut short before the name is. */
export function PathLabel({ path }: { path: string }) {
  const nameAt = path.lastIndexOf('/') + 1;
  return (
    <span className="mono changed-path">
      {nameAt > 0 && (
        <span className="clip dim">
          <ExactText text={path.slice(0, nameAt)} />
        </span>
      )}
      <span className="clip">
        <ExactText text={path.slice(nameAt)} />
      </span>
    </span>
  );
}

function Outcome({ file, warnings: [warning, ...others] = [], viewed }: Omit<RowProps, 'onPick'>) {
  if (warning)
    return (
      <small className="asking">{others.length > 0 ? `${others.length + 1} warnings` : briefly[warning.kind]}</small>
    );
  if (viewed) return <small className="dim">viewed</small>;
  if (file.added + file.removed > 0) return <DiffCounts diffs={[file]} />;
  return file.image && <small className="dim">image</small>;
}

/** Tab stops once in a list, which may be hundreds of files long. The arrows move within it. */
function moveInList(event: KeyboardEvent<HTMLElement>): void {
  const row = event.currentTarget.parentElement;
  const goTo = (other?: Element | null) => () => other?.querySelector('button')?.focus();
  onChords({
    ArrowDown: goTo(row?.nextElementSibling),
    ArrowUp: goTo(row?.previousElementSibling),
    Home: goTo(row?.parentElement?.firstElementChild),
    End: goTo(row?.parentElement?.lastElementChild),
  })(event);
}

const FileRow = memo(function FileRow({ onPick, first, ...props }: RowProps) {
  const { file, warnings, viewed } = props;
  const { path, movedFrom, change, writers, authors, parts } = file;
  const tags = [
    movedFrom ? 'renamed' : { added: 'new', deleted: 'deleted', modified: '' }[change],
    writersTag(writers),
    parts.length > 0 && parts.every(({ kept }) => kept) && 'kept',
  ];
  const hint = [
    movedFrom ? `${movedFrom} → ${path}` : path,
    writers && byWriters(writers, authors),
    ...(warnings?.map(({ text }) => text) ?? []),
  ];
  return (
    <li>
      <button
        type="button"
        className="row list-item changed-file"
        title={hint.filter(Boolean).join('\n')}
        tabIndex={first ? 0 : -1}
        onKeyDown={moveInList}
        onClick={() => onPick(path)}
      >
        <span className={`dot ${warnings ? 'waiting' : viewed ? 'changed-viewed' : ''}`} />
        <PathLabel path={path} />
        <small className="dim changed-tags">{tags.filter(Boolean).join(', ')}</small>
        <Outcome {...props} />
      </button>
    </li>
  );
});

interface FileListProps {
  files: ChangedFile[];
  warned: WarnedFiles;
  onPick(path: string): void;
}

export function FileList({ files, warned, onPick }: FileListProps) {
  const isViewed = useViewed();
  const { first = [], rest = [] } = Object.groupBy(files, ({ path }) => (warned.has(path) ? 'first' : 'rest'));
  const group = (title: string, listed: ChangedFile[]) =>
    listed.length > 0 && (
      <section aria-label={title}>
        <h2 className="caption">{title}</h2>
        <ul className="plain-list changed-files">
          {listed.map((file, at) => (
            <FileRow
              key={file.path}
              file={file}
              warnings={warned.get(file.path)}
              viewed={isViewed(file)}
              first={at === 0}
              onPick={onPick}
            />
          ))}
        </ul>
      </section>
    );
  return (
    <>
      {group('Look here first', first)}
      {group(first.length > 0 ? 'Other changes' : 'Changed files', rest)}
    </>
  );
}
