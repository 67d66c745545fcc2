import { hash } from 'node:crypto';
import { quote } from 'shell-quote';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseFlags } from '../platform/launch-options.ts';
import { displayPath, projectRoot, resolvePath } from '../platform/paths.ts';
import type { HeldFile } from '../protocol/commands/held-files.ts';
import { Problem } from '../protocol/problem.ts';
import { counted, listed } from '../protocol/text/figures.ts';
import { allRecords } from '../safety/held-files/record.ts';
import { acceptHeld, listHeld, restoreHeld } from '../safety/held-files/review.ts';
import { plainText } from './plain-text.ts';

const warnings = { agent: '', terminal: ' Your own terminal may run it.', git: ' Your own git may run it.' };

const realHome = () => resolvePath('/', sightlineHome());
const idOfAll = (files: HeldFile[]) => hash('sha256', files.map(({ token }) => token).join()).slice(0, 32);

function show({ token, reader, diff }: HeldFile): string {
  const hunks = diff.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  const head = `${diff.path} (${diff.change}), id ${token}.${warnings[reader]}`;
  return [head, ...(diff.remark ? [diff.remark] : []), ...hunks].join('\n');
}

/** `sightline held`: shows the held files' diffs, or accepts or restores those whose ids are given. */
export async function held(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { json: { type: 'boolean' }, project: { type: 'string' } });
  const [action, ...ids] = positionals;
  if (action !== undefined && (!['accept', 'restore'].includes(action) || ids.length === 0)) {
    throw new Problem(
      'usage',
      'Run `sightline held` to see the diffs, then `sightline held accept ID` or `restore ID`.',
    );
  }
  const [home, root] = [realHome(), projectRoot(values.project ?? process.cwd())];
  const files = await listHeld(home, [root]);
  const tokens = ids.flatMap((id) =>
    files.length > 0 && id === idOfAll(files) ? files.map(({ token }) => token) : id,
  );
  const count = counted(new Set(tokens).size, 'file');
  const say = (text: string) => console.log(plainText(text));
  if (action === 'accept') {
    await acceptHeld(home, [root], tokens);
    say(`Accepted ${count}.`);
  } else if (action === 'restore') {
    const folder = await restoreHeld(home, [root], tokens);
    say(`Restored ${count}.${folder ? ` What was replaced is in ${folder}.` : ''}`);
  } else if (values.json) say(JSON.stringify(files, null, 2));
  else if (files.length === 0) say(`Nothing is held in ${root}.`);
  else {
    const command = `sightline held${values.project ? ` --project ${quote([root])}` : ''}`;
    const all = idOfAll(files);
    const advice = `Accept all of this:  ${command} accept ${all}\nOr put it all back:  ${command} restore ${all}`;
    say([...files.map(show), `${advice}\nFor one file, give its own id.`].join('\n\n'));
  }
  return 0;
}

/** The last word of a run, since a background command may have changed a file after the turn's last notice. */
export function tellOfHeld(folder: string): void {
  const root = resolvePath(process.cwd(), folder);
  const files = Object.keys(allRecords(realHome()).find((record) => record.root === root)?.held ?? {});
  if (files.length === 0) return;
  const names = listed(files.map((file) => displayPath(root, file)));
  const project = root === resolvePath('/', process.cwd()) ? '' : ` --project ${quote([root])}`;
  console.error(
    plainText(`sightline: held: ${names}. Run \`sightline held${project}\` to see and accept the changes.`),
  );
}
