import type { ReactNode } from 'react';
import type { Author } from '../../src/protocol/events/changes.ts';
import { ExactCode } from '../controls/exact-text.tsx';

interface Listed {
  path: string;
  movedFrom?: string;
  by: Author;
}

interface FilesProps<File> {
  files: File[];
  /** Draws what follows a file's name. */
  beside(file: File): ReactNode;
}

const mostListed = 500;

export function FileGroup<File extends Listed>(props: FilesProps<File> & { title: string; hint?: string }) {
  const { title, hint, files, beside } = props;
  if (files.length === 0) return null;
  return (
    <section className="revert-group" aria-label={title}>
      <h3 className="caption flush">{title}</h3>
      {hint && <small className="asking">{hint}</small>}
      <ul className="plain-list">
        {files.slice(0, mostListed).map((file) => (
          <li key={file.path} className="row">
            <ExactCode className="grow" text={file.movedFrom ? `${file.movedFrom} → ${file.path}` : file.path} />
            {beside(file)}
          </li>
        ))}
        {files.length > mostListed && <li className="dim">and {files.length - mostListed} more</li>}
      </ul>
    </section>
  );
}

/** Files changed during a command come first, since they may be the user's own saves. */
export function FilesByAuthor<File extends Listed>({ files, beside }: FilesProps<File>) {
  const by = (author: Author) => ({ beside, files: files.filter((file) => file.by === author) });
  return (
    <>
      <FileGroup
        title="Changed while a command ran"
        hint="Check that none of these is a save of your own."
        {...by('command')}
      />
      <FileGroup title="Changed by the agent" {...by('tool')} />
    </>
  );
}
