// What is kept on disk of a command's output. All of it is redacted first.
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';
import type { Secrets } from '../../safety/secrets/secrets.ts';
import type { Terminal } from '../../workspace/shell/terminal.ts';
import type { ToolContext } from '../tool.ts';

const tailEveryMs = 250;

const outputFile = (home: string, sessionId: string, name: string) => path.join(home, 'outputs', sessionId, name);
const tailFile = (home: string, sessionId: string, callId: string) => outputFile(home, sessionId, `${callId}.running`);

export const copyFile = ({ home, sessionId, callId }: ToolContext): string =>
  outputFile(home, sessionId, `${callId}.txt`);

export async function saveCopy(file: string, pieces: AsyncIterable<string>, secrets: Secrets): Promise<void> {
  const redact = await secrets.redactor();
  await fs.promises.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  const redacted = async function* () {
    for await (const piece of pieces) yield redact(piece);
  };
  await pipeline(redacted, fs.createWriteStream(file, { mode: 0o600 })).catch(async (error) => {
    await fs.promises.rm(file, { force: true });
    throw error;
  });
}

/** Keeps the end of a command's output on disk until the function that this returns is called. */
export function keepTail(terminal: Terminal, secrets: Secrets, { home, sessionId, callId }: ToolContext): () => void {
  const file = tailFile(home, sessionId, callId);
  let state: 'empty' | 'written' | 'over' = 'empty';
  const save = async () => {
    const text = await terminal.peek();
    if (!text) return;
    const redact = await secrets.redactor();
    if (state === 'over') return;
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, redact(text), { mode: 0o600, fsync: false });
    state = 'written';
  };
  // The tail only matters after a crash, so a full disk must not fail the command.
  const timer = setInterval(() => save().catch(() => {}), tailEveryMs);
  return () => {
    clearInterval(timer);
    if (state === 'written') fs.rmSync(file, { force: true });
    state = 'over';
  };
}

/** The end of what a call's command had printed, if Sightline died before the call returned. */
export function printedBeforeCrash(home: string, sessionId: string, callId: string): string | undefined {
  const file = tailFile(home, sessionId, callId);
  return (fs.existsSync(file) && fs.readFileSync(file, 'utf8').trimEnd()) || undefined;
}
