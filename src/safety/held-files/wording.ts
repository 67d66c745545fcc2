import { quote } from 'shell-quote';
import type { Folders } from '../../platform/paths.ts';
import { displayPath, isInside } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { listed } from '../../protocol/text/figures.ts';
import type { Finding, Held } from './hold.ts';

const named = (root: string, files: (string | Held)[]) =>
  listed(
    files.map((one) => displayPath(root, typeof one === 'string' ? one : one.file)),
    12,
  );

export function howToReview({ root, home }: Folders): string {
  const project = isInside(home, root) ? ` --project ${quote([root])}` : '';
  return `Accept or restore in the window, or with \`sightline held${project}\`.`;
}

export function noticeOf(finding: Finding, folders: Folders): string {
  const { root } = folders;
  if (finding.type === 'failed') {
    return `What a command did to instructions, settings or git hooks could not be dealt with, so check them: ${finding.why}`;
  }
  if (finding.type === 'set-aside') {
    const outcome = `Moved to ${finding.folder}; move back what you want to keep.`;
    return `New while a command ran, and able to make your git run code: ${named(root, finding.files)}. ${outcome}`;
  }
  const of = (reader: Held['reader']) =>
    named(
      root,
      finding.files.filter((one) => one.reader === reader),
    );
  return [
    `Changed while a command ran, and held until you have seen the diff: ${named(root, finding.files)}.`,
    of('agent') && 'Until then Sightline keeps to the earlier instructions and settings.',
    of('terminal') && `Your own terminal may run ${of('terminal')}, so look before you use it in this folder.`,
    of('git') && `Your own git may run ${of('git')}, so look before you use it here.`,
    howToReview(folders),
  ]
    .filter(Boolean)
    .join(' ');
}

export const noteOf = (finding: Finding, { root }: Folders): string =>
  prompt(
    'held',
    finding.type,
    finding.type === 'failed' ? { why: finding.why } : { files: named(root, finding.files) },
  );
