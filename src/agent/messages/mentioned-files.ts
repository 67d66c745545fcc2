// Reads the files that a message mentions, and says of each whether it went.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mentionsIn, type Named } from '../../context/mentions.ts';
import { type Note, note } from '../../context/notes.ts';
import type { Mention } from '../../protocol/events/attachments.ts';
import { readTool } from '../../tools/read.ts';
import { ToolError } from '../../tools/tool.ts';
import { toolContext } from '../calls/tool-context.ts';
import type { Turn } from '../loop/turn.ts';

const mostFiles = 20;
/** Pasted code can be full of words that look like mentions. */
const mostMissing = 5;

export async function mentionedFiles(turn: Turn, text: string): Promise<{ notes: Note[]; mentions: Mention[] }> {
  const exists = (name: string) => fs.existsSync(path.resolve(turn.workdir.root, name.replace(/^~(?=\/)/, os.homedir)));
  const named = mentionsIn(text, exists);
  const found = named.filter((one) => one.found);
  const notes: Note[] = [];
  const mentions: Mention[] = [];
  const refuse = (files: Named[], problem: string) => {
    mentions.push(...files.map(({ name }) => ({ name, problem })));
    const subject = `${files.map(({ name }) => `@${name}`).join(', ')} ${files.length > 1 ? 'were' : 'was'}`;
    turn.log.append({ type: 'notice', level: 'warning', text: `${subject} not sent: ${problem}.` });
  };
  for (const file of found.slice(0, mostFiles)) {
    try {
      notes.push(await read(turn, file));
      mentions.push({ name: file.name });
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      refuse([file], error.outcome);
    }
  }
  if (found.length > mostFiles) refuse(found.slice(mostFiles), `a message takes ${mostFiles} mentioned files`);
  const missing = named.filter((one) => !one.found).slice(0, mostMissing);
  return { notes, mentions: [...mentions, ...missing.map(({ name }) => ({ name, problem: 'no such file' }))] };
}

/** A mentioned file is read by the read tool, behind the same hooks and gate. */
async function read(turn: Turn, { path: name, range }: Named): Promise<Note> {
  const context = toolContext(turn);
  const call = { callId: randomUUID(), tool: readTool.name, args: { path: name, ...range } };
  const { args, advice } = await turn.hooks.beforeCall(call, readTool);
  const prepared = await readTool.prepare(readTool.schema.parse(args), context);
  const result = await prepared.run(await context.gate.permit(prepared, advice));
  const redact = await turn.workdir.secrets.redactor();
  const text = [redact(result.output), ...(await turn.hooks.afterCall(call, result))].join('\n\n');
  return { ...note('mentioned', { name, text }), images: result.images, seen: result.seen };
}
