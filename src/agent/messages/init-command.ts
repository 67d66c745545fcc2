// /init. The agent studies the project and writes its instruction file, with the same tools and approvals as ever.
import fs from 'node:fs';
import path from 'node:path';
import { resolvePath } from '../../platform/paths.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { Problem } from '../../protocol/problem.ts';
import { findHeld } from '../../safety/held-files/accept-or-restore.ts';
import { modeOf } from '../session/lineage.ts';
import type { SessionScope } from '../session/scope.ts';

/** The first of these that exists is improved. With none, the first is written. */
const ownFiles = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'] as const;
const override = 'AGENTS.override.md';
/** These are read only while a folder has no other instruction file. */
const fallbacks = ['.cursorrules', 'GEMINI.md'];

/** What the model gets in place of the command. `wishes` is what the user typed after it. */
export async function initPrompt(scope: SessionScope, wishes: string): Promise<string> {
  const { root, home } = scope.workdir;
  const present = [...ownFiles, override, ...fallbacks].filter((name) => fs.existsSync(path.join(root, name)));
  const existing = ownFiles.find((name) => present.includes(name));
  const file = existing ?? ownFiles[0];
  const real = resolvePath(root, file);
  // The agent would build on a text that the user has not accepted, and approving its edit would let that text in.
  if ((await findHeld(home, [root])).some((held) => resolvePath(root, held.file) === real)) {
    const wayOut = 'Accept or restore it in the window or with `sightline held`, and run /init again.';
    throw new Problem('command.unavailable', `${file} has changed, and is held for your review. ${wayOut}`);
  }
  const others = present
    .filter((name) => resolvePath(root, name) !== real && !(existing && fallbacks.includes(name)))
    .map((name) => ({ name, displaced: fallbacks.includes(name), overrides: name === override }));
  return prompt('init', '', { file, existing, others, wishes, planning: modeOf(scope) === 'plan' });
}
