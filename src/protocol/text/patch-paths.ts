/** The line that begins each file of a patch in Codex's format. */
export const fileHeader = /^\*\*\* (Add|Delete|Update) File: *(\S.*?)\s*$/;

/** The paths that a patch names, even one that is still arriving. */
export const patchPaths = (patch: string): string[] =>
  patch.split(/\r?\n/).flatMap((line) => fileHeader.exec(line)?.[2] ?? []);
