// Recognises the sandbox's refusals in a command's output, where they look like ordinary errors.
import path from 'node:path';
import type { Rules } from '../../safety/sandbox/rules.ts';
import { displayPath, isInside } from '../../workspace/paths.ts';
import { prompt } from '../../workspace/prompt-files.ts';

// Whole messages, since a bare code such as EPERM also turns up in source that a command prints.
const refusedWrite = /read-only file system|resource busy/i;
const refusedCall = /operation not permitted/i;
const noRoute =
  /network is unreachable|connect ENETUNREACH|getaddrinfo EAI_AGAIN|failure in name resolution|could not resolve host/i;
const refusedPrivilege = /"no new privileges" flag|sudo.*must be owned by uid 0|effective uid is not 0/i;
const refusedByGit = /can only add regular files|unsupported file type/;
const refusedRead = /permission denied|operation not permitted|no such file/i;

/** What the model is told about each kind of refusal that the output shows. */
export function explainBlocks(rules: Rules, root: string, command: string, output: string): string[] {
  const lines = output.split('\n');
  const note = (section: string, pattern: RegExp) => {
    const line = lines.find((one) => pattern.test(one));
    const values = { line: line?.trim().slice(0, 300), readOnly: rules.writable.length === 0 };
    return line ? [prompt('tools/shell', section, values)] : [];
  };
  const refusals = lines.filter((line) => refusedRead.test(line) || refusedByGit.test(line)).join('\n');
  const words = new Set(`${command} ${refusals}`.split(/[^\w.-]+/));
  const named = rules.masked.filter((file) =>
    isInside(root, file) ? words.has(path.basename(file)) : `${command} ${refusals}`.includes(lastParts(file)),
  );
  const files = named.map((file) => displayPath(root, file)).join(', ');
  const everywhere = [
    ...(files && refusals
      ? [prompt('tools/shell', 'blocked.secret', { files, git: refusedByGit.test(refusals) })]
      : []),
    ...note('blocked.privilege', refusedPrivilege),
  ];
  if (rules.open) return everywhere;
  return [
    ...everywhere,
    ...note('blocked.write', refusedWrite),
    ...note('blocked.call', refusedCall),
    ...note('blocked.route', noRoute),
  ];
}

/** From the last hidden name on, such as `.aws/credentials`, which is how commands and errors spell it. */
const lastParts = (file: string) => file.slice(file.lastIndexOf(`${path.sep}.`) + 1);
