// What the rules of an enforced pin do not stop, as things stand now.

import { mcpOf, treeOf } from '../../agent/session/lineage.ts';
import type { Session } from '../../agent/session/session.ts';
import type { Workdir } from '../../agent/session/workdir.ts';
import { isInside } from '../../platform/paths.ts';
import type { Gap } from '../../protocol/commands/summary.ts';
import { containerLabel } from '../../protocol/container.ts';
import { deniedPaths, ofKind } from '../../safety/policy/rules.ts';

const inherent = (text: string): Gap => ({ text, inherent: true });

/** With a `session`, also what its running commands and servers can reach. */
export async function gapsOf(workdir: Workdir, rules: string[], session?: Session): Promise<Gap[]> {
  const onPaths = ofKind(rules, 'read', 'edit');
  const gaps = onPaths.length > 0 ? await pathGaps(workdir, onPaths, session) : [];
  if (ofKind(rules, 'shell').length > 0)
    gaps.push(inherent('Commands are judged by their text, so a script may still run this one.'));
  if (ofKind(rules, 'host').length > 0 && (await workdir.sandbox.isContainer()))
    gaps.push({ text: `${containerLabel}, so a command can still reach this host.` });
  return gaps;
}

/** The gate refuses a call that names the path. Scripts are stopped only by the sandbox, fixed when a command starts. */
async function pathGaps(workdir: Workdir, rules: ReturnType<typeof ofKind>, session?: Session): Promise<Gap[]> {
  const { root, sandbox, terminals } = workdir;
  const gaps: Gap[] = [];
  const [write, read]: [string[], string[]] = [[], []];
  for (const { rule, kind, pattern } of rules) {
    const now = await deniedPaths({ deny: [rule] }, root);
    write.push(...now.write);
    read.push(...now.read);
    if (now.write.length + now.read.length === 0) {
      const text = `Nothing matches ${rule} now. A call that names such a path is refused, but a script can create one.`;
      gaps.push({ text });
    } else if (kind === 'edit' && /[*?{]/.test(pattern.replace(/\/\*\*$/, ''))) {
      gaps.push(inherent(`A script can still create a new file that matches ${rule}.`));
    }
  }
  if (await sandbox.isContainer())
    return [...gaps, { text: `${containerLabel}, so a script can still reach these files.` }];
  if (!(await sandbox.status()).available)
    return [...gaps, { text: 'This computer has no sandbox, so a script can still reach these files.' }];
  if (!session) return gaps;

  const covered = (files: string[], walls: string[] = []) =>
    files.every((file) => walls.some((wall) => isInside(wall, file)));
  for (const { id, title, live, denied } of treeOf(session).flatMap(({ log }) => terminals.commandsOf(log.id))) {
    if (!live || (covered(write, denied?.write) && covered(read, denied?.read))) continue;
    const command = title.length > 60 ? `${title.slice(0, 60).toWellFormed()}…` : title;
    gaps.push({ text: `“${command}” was already running, and can still reach these files.`, terminalId: id });
  }
  if (mcpOf(session).running.length > 0)
    gaps.push(inherent('MCP servers run outside the sandbox, and can still reach these files.'));
  return gaps;
}
