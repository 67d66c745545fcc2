// A fixture is a `.env` file that an agent wrote. It is no secret while it holds exactly what the agent wrote.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { targetStatsOf } from '../../platform/paths.ts';

const largestFixture = 256 * 1024;

export const isEnvName = (file: string): boolean => /^\.env([.\-_~].*)?$|\.env$/i.test(path.basename(file));

/** A mark is an empty file named by path and content, so every process sees it and it survives a restart. */
const markOf = (home: string, file: string, bytes: Uint8Array) =>
  path.join(home, 'fixtures', createHash('sha256').update(`${file}\0`).update(bytes).digest('hex'));

/** Reads a small regular file, unless it has other hard links. */
export function fixtureBytes(file: string): Buffer | undefined {
  try {
    const stats = fs.lstatSync(file);
    return stats.isFile() && stats.nlink === 1 && stats.size <= largestFixture ? fs.readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

export function isFixture(realPath: string, home: string): boolean {
  const bytes = isEnvName(realPath) && fixtureBytes(realPath);
  return bytes ? fs.existsSync(markOf(home, realPath, bytes)) : false;
}

/** Call this only with bytes that the model already knows. If the mark cannot be stored, the file stays a secret. */
export function markFixture(realPath: string, bytes: Uint8Array, home: string): void {
  if (!isEnvName(realPath)) return;
  const mark = markOf(home, realPath, bytes);
  try {
    fs.mkdirSync(path.dirname(mark), { recursive: true, mode: 0o700 });
    fs.writeFileSync(mark, '');
  } catch {
    // The next read of the file says that it is a secret.
  }
}

/** A file keeps this identity when it is moved. */
export function identityOf(file: string): string | undefined {
  const stats = targetStatsOf(file);
  return stats && `${stats.dev} ${stats.ino}`;
}

/** What was true just before a command started. */
export interface CommandSnapshot {
  /** The command, and the text of the readable files that it names. */
  known: string;
  fixtures: Buffer[];
  /** The path and the identity of each real secret. */
  secrets: Set<string | undefined>;
}

/**
 * Nothing says which process wrote a file, so it counts as the command's only if it can tell the model nothing new: it
 * is a copy of a fixture, or its name and every word in it were in what the command was made from.
 */
export function accountsFor({ known, fixtures, secrets }: CommandSnapshot, file: string, bytes: Buffer): boolean {
  if (secrets.has(file) || secrets.has(identityOf(file))) return false;
  if (bytes.length > 0 && fixtures.some((fixture) => fixture.equals(bytes))) return true;
  const words = bytes.toString().match(/[\p{L}\p{N}\ufffd]+/gu) ?? [];
  return known.includes(path.basename(file)) && words.every((word) => known.includes(word));
}
