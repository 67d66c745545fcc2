// The window's speed, in the real app. Name some of the parts to run only those. It reads /proc, so it needs Linux.
import { diff } from './window/diff.js';
import { idle } from './window/idle.js';
import { memory } from './window/memory.js';
import { open } from './window/open.js';
import { remote } from './window/remote.js';
import { start } from './window/start.js';
import { output, typing } from './window/typing.js';

const parts = { start, open, diff, typing, output, idle, memory, remote };
const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(parts)) {
  if (!Object.hasOwn(parts, name))
    throw new Error(`There is no part ${name}. Choose from ${Object.keys(parts).join(', ')}.`);
  await parts[name]();
}
