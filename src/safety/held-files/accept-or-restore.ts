// Shows the user what is held, and carries out their decision.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, type Folders, isInside, resolvePath, statsOf } from '../../platform/paths.ts';
import type { HeldFile } from '../../protocol/commands/held-files.ts';
import { Problem } from '../../protocol/problem.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import { isSecretPath, readSmallFile } from '../secrets/secret-files.ts';
import type { Difference } from './compare.ts';
import { type Held, type Hold, holdsAround } from './hold.ts';
import { setAside } from './planted-git-files.ts';
import { protectedPart } from './protected-names.ts';
import { idOf, type Version } from './record.ts';

type Found = Held & { hold: Hold; token: string };

/** What a new link would bring in, which is part of what the user accepts. */
function linkedText({ file, after }: Difference, home: string): string {
  const real = after?.type === 'link' && resolvePath('/', file);
  return real && !isSecretPath(real, home) ? readSmallFile(real) : '';
}

const tokenOf = (one: Difference, home: string) =>
  hash('sha256', JSON.stringify([one.file, idOf(one.before), idOf(one.after), linkedText(one, home)])).slice(0, 32);

/** Finds the held files in these folders and in the projects that overlap them. */
export async function findHeld(home: string, roots: string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const hold of new Set(roots.flatMap((root) => holdsAround({ root, home })))) {
    for (const one of await hold.review()) found.push({ ...one, hold, token: tokenOf(one, home) });
  }
  return found;
}

function remarkOn({ before, after }: Difference): string | undefined {
  const was = before?.type === 'link' ? `It was a link to ${before.target}.` : '';
  const mode = after?.type === 'file' && after.mode & 0o100;
  const now =
    after?.type === 'link'
      ? `It is now a link to ${after.target}. Accepting it takes in whatever is there.`
      : after?.type === 'other'
        ? 'It is too large to show, unreadable, or no plain file.'
        : mode && !(before?.type === 'file' && before.mode & 0o100)
          ? 'It can now be run as a program.'
          : '';
  return `${was} ${now}`.trim() || undefined;
}

/** Paths are shown from the first of `roots`. */
export async function listHeld(home: string, roots: [string, ...string[]]): Promise<HeldFile[]> {
  const files = new Map<string, HeldFile>();
  for (const one of await findHeld(home, roots)) {
    const { file, before, after, hold, token, reader } = one;
    const side = (version: Version | undefined, text = '') =>
      version && (hold.scanner.bytesOf(version) ?? Buffer.from(text));
    const diff = await diffFile(displayPath(roots[0], file), side(before), side(after, linkedText(one, home)));
    const remark = [remarkOn(one), diff.remark].filter(Boolean).join(' ') || undefined;
    files.set(token, { token, reader, diff: { ...diff, remark }, restorable: before?.type !== 'other' });
  }
  return [...files.values()];
}

async function chosen(home: string, roots: string[], tokens: string[]): Promise<Found[]> {
  const found = (await findHeld(home, roots)).filter(({ token }) => tokens.includes(token));
  if (tokens.every((token) => found.some((one) => one.token === token))) return found;
  throw new Problem('held.stale', 'That is no longer what is held, so nothing was done. Look at the diff again.');
}

/** Accepts all the files, or none if one has changed since it was shown. */
export async function acceptHeld(home: string, roots: string[], tokens: string[]): Promise<void> {
  for (const hold of new Set((await chosen(home, roots, tokens)).map((one) => one.hold))) {
    await hold.review((one) => tokens.includes(tokenOf(one, home)));
  }
}

/** Puts the earlier versions back. What they replace moves to the folder that this returns. */
export async function restoreHeld(home: string, roots: string[], tokens: string[]): Promise<string | undefined> {
  const found = await chosen(home, roots, tokens);
  const lost = found.find(({ before }) => before?.type === 'other');
  if (lost)
    throw new Problem('held.no-copy', `Sightline has no copy of the earlier ${lost.file}. Put it back yourself.`);
  const folder = path.join(home, 'set-aside', `held-${Date.now()}`);
  try {
    // What was added goes first, since it may stand where a folder has to be.
    for (const one of found.toSorted((a, b) => Number(Boolean(a.before)) - Number(Boolean(b.before))))
      restore(one, folder);
  } finally {
    await findHeld(home, roots);
  }
  return fs.existsSync(folder) ? folder : undefined;
}

function restore({ file, before, hold }: Found, folder: string): void {
  const parent = path.dirname(file);
  if (resolvePath('/', parent) !== parent) {
    if (!before) return;
    throw new Problem(
      'held.link',
      `${parent} now leads elsewhere through a link. Remove the link, then restore ${file}.`,
    );
  }
  const bytes = hold.scanner.bytesOf(before);
  if (statsOf(file)) setAside(hold.root, file, folder);
  if (before) fs.mkdirSync(parent, { recursive: true });
  else removeEmptied(hold, parent);
  if (before?.type === 'link') fs.symlinkSync(before.target, file);
  else if (before?.type === 'file' && bytes) fs.writeFileSync(file, bytes, { mode: before.mode, flag: 'wx' });
}

function removeEmptied(folders: Folders, folder: string): void {
  const inProtected = isInside(folders.root, folder) && protectedPart(folders.root, folder);
  if (!inProtected || !statsOf(folder)?.isDirectory() || fs.readdirSync(folder).length > 0) return;
  fs.rmdirSync(folder);
  removeEmptied(folders, path.dirname(folder));
}
