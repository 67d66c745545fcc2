import { instructionsOf, sourceOf } from '../../agent/session/setup-source.ts';
import { type Loaded, valuesOf } from '../../extensions/loading.ts';
import { loadSetup } from '../../extensions/setup.ts';
import { setSwitch } from '../../extensions/switches.ts';
import { loadTemplates } from '../../extensions/templates/templates.ts';
import type { extensionCommands } from '../../protocol/commands/extensions.ts';
import type { Handlers } from '../caller.ts';

export const extensionHandlers: Handlers<typeof extensionCommands> = {
  async 'extensions.list'({ sessionId }, { project }) {
    const session = sessionId ? project.session(sessionId) : undefined;
    const { workdir } = session ?? project;
    // The file behind a link named like a secret counts as one only once it has been found.
    await workdir.secrets.paths();
    const conversation = await session?.log.load();
    const instructions = await instructionsOf(workdir).discover([...(conversation?.seen.keys() ?? [])]);
    const all: Loaded<unknown>[] = [...instructions, ...(await loadSetup(sourceOf(workdir, project.root))).found];
    return { extensions: all.map(({ value: _, ...entry }) => entry), trust: workdir.permissions.trustState() };
  },

  'extensions.switch'({ id, on }, { home, broadcast }) {
    setSwitch(home, id, on);
    broadcast({ channel: 'stale', topic: 'extensions' });
  },

  async 'extensions.commands'(_, { project }) {
    await project.workdir.secrets.paths();
    return valuesOf(await loadTemplates(sourceOf(project.workdir, project.root)))
      .filter(({ forUser }) => forUser)
      .map(({ name, description, hint }) => ({ name, description, usage: hint }))
      .sort((a, b) => a.name.localeCompare(b.name));
  },
};
