// The errors that the agent's changes have caused and that are still there. The receipt and the model's notes share it.
import type { NewError } from '../../protocol/audit.ts';
import type { StoredError } from '../../protocol/events/code-errors.ts';
import type { EventOf } from '../../protocol/events/events.ts';

/** An error stays the same one while edits move its line. */
export const isSameError = (a: StoredError, b: StoredError): boolean =>
  a.path === b.path && a.message === b.message && a.code === b.code;

/** Removes an error from a list, and returns it. Of several alike, it is the one on the nearest line. */
function take<Listed extends StoredError>(
  list: Listed[],
  error: StoredError,
  isSame = isSameError,
): Listed | undefined {
  const distance = ({ line }: StoredError) => Math.abs(line - error.line);
  const [nearest] = list.filter((other) => isSame(other, error)).sort((a, b) => distance(a) - distance(b));
  return nearest && list.splice(list.indexOf(nearest), 1)[0];
}

const byLine = (errors: StoredError[]) => errors.toSorted((a, b) => a.line - b.line);

export class OpenErrors {
  /** Each keeps its object for as long as it is open. */
  list: NewError[] = [];
  /** The errors from before the turn that it has mended. One that comes back, as after `git stash pop`, is not new. */
  #old: StoredError[] = [];

  beginTurn(): void {
    this.#old = [];
  }

  /** Returns the errors that are new. */
  checked({ callId, added, gone }: EventOf<'errors.checked'>): NewError[] {
    for (const error of gone) if (!take(this.list, error)) this.#old.push(error);
    const fresh = added.filter((error) => !take(this.#old, error)).map((error) => ({ ...error, callId }));
    this.list.push(...fresh);
    return fresh;
  }

  located({ asked, remaining }: EventOf<'errors.located'>): void {
    const left = [...remaining];
    const open = byLine(asked).flatMap((error) => take(this.list, error) ?? []);
    const same = open.map((error) => take(left, error));
    for (const [index, error] of open.entries()) {
      // Its message may name a type that has changed, or its code may have moved to another file.
      const now =
        same[index] ?? take(left, error, (a, b) => a.code === b.code && (a.path === b.path || a.message === b.message));
      if (now) this.list.push(Object.assign(error, now));
    }
  }
}
