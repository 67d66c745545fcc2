// Writes what a branch tracks into the repository's configuration, on behalf of sandboxed git.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { gitWith, lineIfAny } from '../../../platform/git.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import type { Scratch } from '../scratch.ts';
import type { GitSandbox } from './clean-repository.ts';

const changesSchema = z.array(z.tuple([z.string(), z.array(z.string())]));
const branchKey = /^branch\.[^\n]+\.([\w-]+)$/;

/** Nothing that is let through can make git run a program, or reach a place that the user has not set up. */
export async function recordTracking(
  { rules, guarded, env }: GitSandbox,
  file: string,
  changes: unknown,
  scratch: Scratch,
) {
  const mayWrite =
    rules.writable.length > 0 &&
    !rules.readOnly.some((folder) => guarded.git.includes(folder) && !guarded.gitControl.includes(folder));
  if (!mayWrite || path.basename(file) !== 'config' || !guarded.gitControl.includes(file)) {
    throw new Error(prompt('git', 'not-recorded', { key: file }));
  }
  const folder = fs.mkdtempSync(path.join(scratch.sub('broker'), 'config-'));
  const copy = path.join(folder, 'config');
  const config = (...args: string[]) => gitWith({ cwd: folder, env, seconds: 30 })(['config', '--file', copy, ...args]);
  fs.writeFileSync(`${file}.lock`, '', { flag: 'wx' });
  try {
    fs.copyFileSync(file, copy);
    for (const [key, values] of changesSchema.parse(changes)) {
      const name = branchKey.exec(key)?.[1];
      const isRemote = async (value: string) =>
        value === '.' || (await lineIfAny(config(`remote.${value}.url`))) !== undefined;
      const remotes = name?.endsWith('remote') ? await Promise.all(values.map(isRemote)) : [];
      if (
        !name ||
        name !== name.toLowerCase() ||
        (name === 'mergeoptions' && values.length > 0) ||
        remotes.includes(false)
      ) {
        throw new Error(prompt('git', 'not-recorded', { key }));
      }
      await lineIfAny(config('--unset-all', key));
      for (const value of values) await config('--add', key, value);
    }
    // Git would replace the file, and a read-only mount on the old one would guard nothing from then on.
    const text = fs.readFileSync(copy);
    fs.writeFileSync(file, text, { flag: 'r+' });
    fs.truncateSync(file, text.length);
  } finally {
    fs.rmSync(`${file}.lock`, { force: true });
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
