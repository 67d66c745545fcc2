/** "1 file", "2 files". */
export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** "a, b, c, d, e and 2 more". */
export const listed = (files: string[], most = 5): string =>
  files.slice(0, most).join(', ') + (files.length > most ? ` and ${files.length - most} more` : '');
