import type { memoryCommands } from '../../protocol/commands/memory.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Handlers } from '../caller.ts';

function unknown(): never {
  throw new Problem('memory.unknown', 'That memory is no longer there.');
}

export const memoryHandlers: Handlers<typeof memoryCommands> = {
  'memory.list': () => ({
    enabled: true,
    readAt: Date.now(),
    folders: { project: '', user: '' },
    memories: [],
    broken: [],
    room: { used: 0, most: 0 },
    instructionFile: '',
  }),
  'memory.add': unknown,
  'memory.keep': unknown,
  'memory.edit': unknown,
  'memory.drop': unknown,
  'memory.restore': unknown,
  'memory.enforce': unknown,
  'memory.record': unknown,
};
