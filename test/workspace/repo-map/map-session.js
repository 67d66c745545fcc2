// Calls the repo map tool as the scheduler does, with a data folder of its own.
import { repoMapTool } from '../../../src/tools/repo-map.ts';
import { scratchFolder } from '../../support/scratch.js';

export function mapSession(root, overrides = {}) {
  const home = scratchFolder({}, 'data');
  const signal = new AbortController().signal;
  const context = {
    root,
    home,
    signal,
    seen: new Map(),
    outputLimit: 20_000,
    readable: () => () => true,
    ...overrides,
  };
  const map = async (args = {}) => (await repoMapTool.prepare(repoMapTool.schema.parse(args), context).run()).output;
  return { context, map };
}
