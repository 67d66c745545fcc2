// A dev container's definition can run commands on this computer, and an agent in the container can rewrite it. So one
// that has changed since it was last opened waits for the user, whoever opens it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { sightlineHome } from '../platform/app-paths.ts';
import type { Ask } from '../platform/askpass.ts';
import { editJsonFile, readJsonFile } from '../platform/json-file.ts';
import { Problem } from '../protocol/problem.ts';
import { listed } from '../protocol/text/figures.ts';

/** For each folder, the hash of each file of its definition. */
const openedSchema = z.record(z.string(), z.record(z.string(), z.string()));

function definitionOf(folder: string): Record<string, string> {
  const inFolder = path.join(folder, '.devcontainer');
  const names = fs.existsSync(inFolder) ? fs.readdirSync(inFolder, { recursive: true, encoding: 'utf8' }) : [];
  return Object.fromEntries(
    ['.devcontainer.json', ...names.map((name) => path.join('.devcontainer', name))].flatMap((name) => {
      const file = path.join(folder, name);
      if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
      return [[name, createHash('sha256').update(fs.readFileSync(file)).digest('hex')]];
    }),
  );
}

/** Opening a folder for the first time is the user's consent to its definition as it is then. */
export async function expectConsent(folder: string, ask: Ask | undefined, signal: AbortSignal): Promise<void> {
  const file = path.join(sightlineHome(), 'dev-containers.json');
  const now = definitionOf(folder);
  const before = readJsonFile(file, openedSchema)?.[folder] ?? now;
  const changed = Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
  if (changed.length > 0) {
    const news = `${listed(changed)} in ${folder} changed since its dev container was last opened, and can run commands on this computer.`;
    if (!ask) throw new Problem('remote.changed', `${news} Read it, then open it once at a terminal or in the window.`);
    const answer = await ask({ kind: 'confirm', text: `${news} Go on only if you have read the change.` }, signal);
    if (answer === undefined || answer === 'no')
      throw new Problem('remote.cancelled', 'The dev container was not started.');
  }
  if (Object.keys(now).length > 0) editJsonFile(file, openedSchema, [folder], now);
}
