// A damaged ledger is kept whole in a folder of its own, and a new one takes its place. The damaged files are never written.

import fs from 'node:fs';
import path from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/text/figures.ts';
import { expectKnownFormat, indexFile, isSound, ledgerFile, openDatabase, sizeOf } from './database.ts';
import { damageNote, explainFault } from './faults.ts';
import { shareLedger, tryLockLedger } from './file-lock.ts';
import { Ledger } from './ledger.ts';
import { type Salvaged, salvage } from './salvage.ts';

/**
 * Opens the ledger for a process that will write it. Until `release`, no other process sets it aside.
 * `setAside` tells the user what became of a damaged one.
 */
export function openLedger(home: string): { ledger: Ledger; release(): void; setAside?: string } {
  const file = ledgerFile(home);
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    const setAside = fs.existsSync(damageNote(file)) ? replaceIfDamaged(home) : undefined;
    try {
      return { ...openShared(home), setAside };
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'storage.damaged')) throw error;
      return { setAside: replaceIfDamaged(home), ...openShared(home) };
    }
  } catch (error) {
    throw explainFault(file, error);
  }
}

function openShared(home: string) {
  const release = shareLedger(home);
  try {
    return { ledger: new Ledger(home), release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Does nothing while another process has the ledger open, since that would go on writing to the replaced file. */
function replaceIfDamaged(home: string): string | undefined {
  const release = tryLockLedger(home);
  if (!release) return undefined;
  const file = ledgerFile(home);
  const work = path.join(home, 'salvage');
  try {
    fs.rmSync(work, { recursive: true, force: true });
    // The user may have put a backup in its place since the damage was noted.
    const setAside = isSound(file) ? undefined : replace(home, work);
    fs.rmSync(damageNote(file), { force: true });
    return setAside;
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
    release();
  }
}

/** The damaged file stays until one rename replaces it, so this can be repeated after a crash or a full disk. */
function replace(home: string, work: string): string {
  const file = ledgerFile(home);
  // The write-ahead log may be all that is left.
  if (!fs.existsSync(file)) fs.writeFileSync(file, '');
  expectKnownFormat(file, formatInHeader(file));
  const endings = sizeOf(`${file}-wal`) > 0 ? ['-wal', ''] : [''];
  const copyTo = (target: string) => {
    for (const ending of endings) fs.copyFileSync(file + ending, target + ending, fs.constants.COPYFILE_FICLONE);
  };
  const copy = path.join(work, 'copy.db');
  const fresh = openDatabase(work);
  let salvaged: Salvaged;
  try {
    copyTo(copy);
    salvaged = salvage(copy, fresh);
    fresh.pragma('wal_checkpoint(TRUNCATE)');
  } finally {
    fresh.close();
  }

  fs.rmSync(copy);
  fs.rmSync(indexFile(home), { force: true });
  fs.mkdirSync(path.join(home, 'damaged'), { recursive: true });
  const kept = ledgerFile(fs.mkdtempSync(path.join(home, 'damaged', `${new Date().toISOString().slice(0, 10)}-`)));
  copyTo(kept);
  for (const ending of endings) fs.appendFileSync(kept + ending, '', { flush: true });
  for (const ending of ['-wal', '-shm']) fs.rmSync(file + ending, { force: true });
  fs.renameSync(ledgerFile(work), file);
  return `The file of stored sessions was damaged, and is set aside in ${path.dirname(kept)}. ${told(salvaged)}`;
}

/** Reads the header directly, since SQLite refuses a file that has been cut short. */
function formatInHeader(file: string): number {
  const header = Buffer.alloc(100);
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, header);
  fs.closeSync(descriptor);
  return header.toString('latin1').startsWith('SQLite format 3\0') ? header.readUInt32BE(60) : 0;
}

function told({ sessions, cut }: Salvaged): string {
  if (sessions === 0) return 'No session could be read from it, so the history starts empty.';
  const ends = cut > 0 ? `, ${cut} of them without the end` : '';
  return `${counted(sessions, 'session')} could be carried over${ends}. Any other is only in that folder.`;
}
