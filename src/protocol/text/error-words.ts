// How the window, the command line and the model are told of what language servers found.
import type { CodeErrors } from '../audit.ts';
import type { StoredError, UncheckedReason } from '../events/code-errors.ts';
import { counted, listed } from './figures.ts';

export const newErrors = (count: number): string => counted(count, 'new error');

export const errorText = ({ message, code }: StoredError): string => (code ? `${message} (${code})` : message);

/** A file's name may hold a line break, or the start of a tag. */
export const errorLine = (error: StoredError): string =>
  `${error.path.replace(/[\p{Cc}<]/gu, '?')}:${error.line}: ${errorText(error)}`;

/** The first errors as lines, and how many more there are. */
export function errorLines(errors: StoredError[], most: number, count = errors.length): string[] {
  const lines = errors.slice(0, most).map(errorLine);
  return count > lines.length ? [...lines, `and ${count - lines.length} more`] : lines;
}

/** It speaks only of files that a server has checked, and is undefined when there are none. */
export function errorVerdict({ count, checked, unchecked }: CodeErrors): string | undefined {
  if (count > 0) return newErrors(count);
  if (checked.length === 0) return undefined;
  return `No new errors in ${unchecked.length === 0 && checked.length > 2 ? 'the changed code' : listed(checked, 2)}`;
}

export function serverNames({ servers, partial }: CodeErrors): string {
  const names = `${servers.join(', ')} language server${servers.length > 1 ? 's' : ''}`.trim();
  return partial ? `${names}, on only some of the files that use the change` : names;
}

const reasons: Record<UncheckedReason, string> = {
  late: 'the language server did not answer in time',
  crashed: 'the language server stopped',
  'too-many': 'too much changed at once',
};

export const uncheckedLines = ({ unchecked }: CodeErrors): string[] =>
  [...Map.groupBy(unchecked, ({ why }) => why)].map(([why, files]) => {
    const paths = files.map(({ path }) => path);
    return `Not checked: ${listed(paths, 3)}${why ? `, since ${reasons[why]}` : ''}`;
  });
