// Calls the file tools as the scheduler does: validate, prepare, run, and remember what was seen.
import fs from 'node:fs';
import path from 'node:path';
import { fileTools } from '../../src/tools/built-in.ts';
import { ToolError } from '../../src/tools/tool.ts';
import { scratchFolder } from '../support/scratch.js';

const failure = (error) => {
  if (!(error instanceof ToolError)) throw error;
  return { status: error.status, output: error.message, outcome: error.outcome };
};

export function fileSession(files = {}, overrides = {}) {
  const root = overrides.root ?? scratchFolder(files);
  const images = [];
  const context = {
    root,
    home: path.join(path.dirname(root), 'data'),
    settings: {},
    signal: new AbortController().signal,
    vision: true,
    seen: new Map(),
    outputLimit: 50_000,
    readable: () => () => true,
    storeImage: (bytes, mediaType) => ({ blob: String(images.push(bytes) - 1), mediaType }),
    ...overrides,
  };
  const prepare = async (name, args) => {
    const tool = fileTools.find((candidate) => candidate.name === name);
    return tool.prepare(tool.schema.parse(args), context);
  };
  const run = async (prepared) => {
    const result = await prepared.run({ level: 'project', secrets: false }).catch(failure);
    for (const [file, hash] of Object.entries(result.seen ?? {})) context.seen.set(file, hash);
    return result;
  };
  const call = (name, args) => prepare(name, args).then(run, failure);
  const at = (name) => path.join(root, name);
  return { root, context, images, prepare, run, call, at, bytes: (name) => fs.readFileSync(at(name)) };
}

/** A session in which the model has read every file. */
export async function informedSession(files, overrides) {
  const session = fileSession(files, overrides);
  for (const name of Object.keys(files)) await session.call('read', { path: name });
  return session;
}
