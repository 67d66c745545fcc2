import { instructionsOf, sourceOf } from '../../agent/setup-source.ts';
import { type Loaded, valuesOf } from '../../extensions/loading.ts';
import { loadSetup } from '../../extensions/setup.ts';
import { loadTemplates } from '../../extensions/templates.ts';
import type { extensionCommands } from '../../protocol/commands/extensions.ts';
import { setSwitch } from '../../workspace/setup/switches.ts';
import type { Handlers } from './caller.ts';

export const extensionHandlers: Handlers<typeof extensionCommands> = {
  async 'extensions.list'({ sessionId }, { project }) {
    const session = sessionId ? project.session(sessionId) : undefined;
    const { bench } = session ?? project;
    // The file behind a link named like a secret counts as one only once it has been found.
    await bench.secrets.paths();
    const conversation = await session?.log.load();
    const instructions = await instructionsOf(bench).discover([...(conversation?.seen.keys() ?? [])]);
    const all: Loaded<unknown>[] = [...instructions, ...(await loadSetup(sourceOf(bench, project.root))).found];
    return { extensions: all.map(({ value: _, ...entry }) => entry), trust: bench.permissions.trustState() };
  },

  'extensions.switch'({ id, on }, { home, broadcast }) {
    setSwitch(home, id, on);
    broadcast({ channel: 'stale', topic: 'extensions' });
  },

  async 'extensions.commands'(_, { project }) {
    await project.bench.secrets.paths();
    return valuesOf(await loadTemplates(sourceOf(project.bench, project.root)))
      .filter(({ forUser }) => forUser)
      .map(({ name, description, hint }) => ({ name, description, usage: hint }))
      .sort((a, b) => a.name.localeCompare(b.name));
  },
};
