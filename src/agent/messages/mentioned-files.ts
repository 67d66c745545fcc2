// Reads the files that a message mentions, and says of each whether it went.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mentionsIn, type Named } from '../../context/mentions.ts';
import { type Note, note } from '../../context/notes.ts';
import type { Mention } from '../../protocol/events/attachments.ts';
import { readTool } from '../../tools/read.ts';
import type { CallPipeline } from '../calls/pipeline.ts';
import type { TurnScope } from '../session/scope.ts';

const mostFiles = 20;
/** Pasted code can be full of words that look like mentions. */
const mostMissing = 5;

export async function mentionedFiles(
  scope: TurnScope,
  pipeline: CallPipeline,
  text: string,
): Promise<{ notes: Note[]; mentions: Mention[] }> {
  const exists = (name: string) =>
    fs.existsSync(path.resolve(scope.workdir.root, name.replace(/^~(?=\/)/, os.homedir)));
  const named = mentionsIn(text, exists);
  const found = named.filter((one) => one.found);
  const notes: Note[] = [];
  const mentions: Mention[] = [];
  const refuse = (files: Named[], problem: string) => {
    mentions.push(...files.map(({ name }) => ({ name, problem })));
    const subject = `${files.map(({ name }) => `@${name}`).join(', ')} ${files.length > 1 ? 'were' : 'was'}`;
    scope.log.append({ type: 'notice', level: 'warning', text: `${subject} not sent: ${problem}.` });
  };
  for (const file of found.slice(0, mostFiles)) {
    const args = readTool.schema.parse({ path: file.path, ...file.range });
    const read = await pipeline.run({ callId: randomUUID(), tool: readTool, args, mentioned: true });
    if (!read) throw scope.signal.reason;
    const { output, outcome, images, seen } = read.result;
    if (read.threw) {
      refuse([file], outcome);
      continue;
    }
    const text = [output, ...read.remarks].join('\n\n');
    notes.push({ ...note('mentioned', { name: file.path, text }), images, seen });
    mentions.push({ name: file.name });
  }
  if (found.length > mostFiles) refuse(found.slice(mostFiles), `a message takes ${mostFiles} mentioned files`);
  const missing = named.filter((one) => !one.found).slice(0, mostMissing);
  return { notes, mentions: [...mentions, ...missing.map(({ name }) => ({ name, problem: 'no such file' }))] };
}
