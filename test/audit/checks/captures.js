// What the real runners printed for tiny projects, trimmed of stack frames and advice.
import fs from 'node:fs';
import path from 'node:path';

const folder = path.join(import.meta.dirname, 'captures');

/** Each run by "file/name", with its `command`, `output` and `exitCode`. */
export const captures = Object.fromEntries(
  fs.readdirSync(folder).flatMap((file) =>
    fs
      .readFileSync(path.join(folder, file), 'utf8')
      .split(/^>>> /m)
      .slice(1)
      .map((section) => {
        const [, name, code, command, output] = /^(\S+) \| \w+ \| exit (\d+) \| (.*)\n([\s\S]*)/.exec(section);
        return [
          `${path.basename(file, '.txt')}/${name}`,
          { command, output: output.trimEnd(), exitCode: Number(code) },
        ];
      }),
  ),
);

/** A reading as "tests failed 3/2/1", with the counts of passed, failed and skipped. */
export function brief({ kind, status, passed, failed, skipped }) {
  const counts = [passed, failed, skipped];
  return `${kind} ${status}${counts.some(Boolean) ? ` ${counts.map((count) => count ?? '-').join('/')}` : ''}`;
}
