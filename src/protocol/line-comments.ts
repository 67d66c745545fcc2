/** An unsent comment on the lines `from` to `to` of a diff, which read `code` when it was made. */
export interface LineComment {
  id: string;
  path: string;
  /** The lines were removed, and have their numbers in the old file. */
  removed: boolean;
  from: number;
  to: number;
  code: string[];
  text: string;
}
