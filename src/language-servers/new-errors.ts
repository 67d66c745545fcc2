// Tells the errors that a change caused from those that were there before it.
import type { CodeError } from '../protocol/language-servers.ts';

/** An error with the text of its line, which stays the same when the line moves. Its path is absolute. */
export interface SeenError extends CodeError {
  text: string;
}

export const mostErrorsOfFile = 1000;

/** Whether a file has more errors than these. clang gives up after 20, and says so. */
export const isCutShort = (errors: SeenError[]): boolean =>
  errors.length >= mostErrorsOfFile || errors.some(({ code }) => code === 'fatal_too_many_errors');

type Likeness<Of = SeenError> = (error: Of) => unknown[] | undefined;

/** Pairs errors off, the most alike first, and returns those that are left on each side. */
export function pairOff<Of>(before: Of[], after: Of[], likenesses: Likeness<Of>[]) {
  let [gone, added] = [before, after];
  for (const likeness of likenesses) {
    const keyOf = (error: Of) => JSON.stringify(likeness(error));
    const waiting = Map.groupBy(gone, keyOf);
    added = added.filter((error) => likeness(error) === undefined || !waiting.get(keyOf(error))?.shift());
    gone = [...waiting.values()].flat();
  }
  return { gone, added };
}

export const onSameText: Likeness = ({ path, code, message, text }) => [path, code, message, text];

/** `texts` holds the changed files, before and after. */
export function compareErrors(before: SeenError[], after: SeenError[], texts: Map<string, [string, string]>) {
  const lengths = new Map([...texts].map(([file, pair]) => [file, pair.map((text) => text.split('\n').length)]));
  const isAfter = new Set(after);
  const fromEnd = (error: SeenError) => (lengths.get(error.path)?.[Number(isAfter.has(error))] ?? 0) - error.line;
  return pairOff(before, after, [
    // A line above the change keeps its number, and one below keeps its distance from the end.
    (error) => [onSameText(error), error.line],
    (error) => [onSameText(error), fromEnd(error)],
    onSameText,
    // The line itself was edited.
    ({ path, code, message }) => [path, code, message],
    // The message spells out a type or a line number that has changed.
    ({ path, code, text, line, column }) => (code ? [path, code, text, texts.has(path) || [line, column]] : undefined),
    // The code has moved to another file.
    ({ path, code, message, text }) => (texts.has(path) ? [code, message, text] : undefined),
  ]);
}
