/** "1 file", "2 files". */
export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** "a, b, c, d, e and 2 more". */
export const listed = (files: string[], most = 5): string =>
  files.slice(0, most).join(', ') + (files.length > most ? ` and ${files.length - most} more` : '');

/** "689 KB", "20.2 MB", "2.7 GB". Anything at all is at least 1 KB. */
export function byteSize(bytes: number): string {
  if (bytes < 999.5e3) return `${bytes && Math.max(1, Math.round(bytes / 1e3))} KB`;
  return bytes < 999.95e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
