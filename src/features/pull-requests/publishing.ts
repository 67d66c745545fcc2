// Keeps secrets and this machine's paths out of what goes to a forge.
import os from 'node:os';
import type { Workdir } from '../../agent/session/workdir.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Redactor, redactTokens } from '../../safety/secrets/redact.ts';

/** Where systems keep users' own folders. A path such as /api/users or /etc/hosts tells nothing of this machine. */
const personalPath =
  /(?<![\w/.:~-])(?:\/(?:home|Users|root|tmp|private|var\/folders|mnt|Volumes)\/|[A-Z]:\\)[^\s`'")]+/g;

/** A path in one of `folders` becomes relative. Any other that is personal keeps only its last name. */
export function withoutLocalPaths(text: string, folders: string[]): string {
  const replace = (rest: string, folder: string, name: string, inside: string) => {
    const pattern = `(?<![\\w.-])${folder.replace(/[^\w/]/g, '\\$&')}(?:([/\\\\])|(?![\\w-]))`;
    return folder.length > 1 ? rest.replace(new RegExp(pattern, 'g'), (_, slash) => (slash ? inside : name)) : rest;
  };
  const longestFirst = folders.toSorted((a, b) => b.length - a.length);
  const relative = longestFirst.reduce((rest, folder) => replace(rest, folder, '.', ''), text);
  return replace(relative, os.homedir(), '~', '~/').replace(
    personalPath,
    (file) => `…/${file.split(/[/\\]/).findLast(Boolean)}`,
  );
}

/** Returns the function that makes a drafted text fit for publishing. */
export async function publishable({ root, secrets }: Workdir, project: string): Promise<Redactor> {
  const redact = await secrets.redactor();
  return (text) => withoutLocalPaths(redactTokens(redact(text)), [root, project]);
}

/** The user's own text is never changed, but a secret that Sightline knows is not sent. */
export async function expectNoSecret({ secrets }: Workdir, text: string): Promise<void> {
  const hidden = (await secrets.redactor())(text).split('\n');
  const line = text.split('\n').findIndex((words, at) => words !== hidden[at]);
  if (line < 0) return;
  const where = hidden[line]?.slice(0, 200);
  throw new Problem('pull.secret', `Nothing was posted, since the text holds a secret. Take it out of: ${where}`);
}
