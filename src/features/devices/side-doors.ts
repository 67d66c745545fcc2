// The inputs with which a command that a device may send would do what only a grant allows.

import fs from 'node:fs';
import { invocationIn } from '../../agent/messages/templates.ts';
import type { Workdir } from '../../agent/session/workdir.ts';
import { mentionsIn } from '../../context/mentions.ts';
import { valuesOf } from '../../extensions/loading.ts';
import { inlineCommands, loadTemplates } from '../../extensions/templates/templates.ts';
import { MemoryStore } from '../../memory/store.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import type { EngineCommands, InputOf } from '../../protocol/commands/index.ts';
import { type DeviceCommand, modeNeed, type Need } from '../../protocol/device-grants.ts';
import type { Grant } from '../../protocol/devices.ts';
import type { EngineLink } from '../../protocol/engine-link.ts';
import type { SessionConfig } from '../../protocol/events/events.ts';
import { sameProvider } from '../../protocol/events/models.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Project } from '../projects/project.ts';
import { terminalsFor } from '../takeover/terminals.ts';

export interface Surroundings {
  /** Reading this throws a Problem when the link has no project. */
  readonly project: Project;
  /** The device's own link, without its guard. */
  link: EngineLink;
}

/** These run nothing and hold no secret. A setting that is not listed here is taken to do both. */
const plainSettings: string[] = [
  ...(['model', 'effort', 'mode', 'fallbackModel', 'repairModel', 'reviewModel', 'watchModel', 'titleModel'] as const),
  ...(['warnings', 'titles', 'local', 'permissions', 'budget', 'compaction', 'agents', 'tasks'] as const),
  ...(['exactEdits', 'stallSeconds', 'theme', 'notifications', 'reopenWindows', 'memory'] as const),
] satisfies (keyof Settings)[];

/** What it takes to see a setting. Changing it takes the grant for settings too. */
export function settingNeed(name: string): Need {
  if (name === 'web') return 'never';
  if (plainSettings.includes(name)) return [];
  return ['providers', 'webSearch', 'network'].includes(name) ? ['keys'] : ['keys', 'shell'];
}

const keyCommandNeed = (value: unknown): Grant[] =>
  /"(keyCommand|cwd)"/.test(JSON.stringify(value) ?? '') ? ['shell'] : [];

const isModelFile = (name: unknown) => typeof name === 'string' && /^local\/.*([/\\]|\.gguf$)/is.test(name);

/** What the user has chosen already, for a new session and for this one. A device may choose the same. */
async function usersChoices({ link, project }: Surroundings, sessionId?: string): Promise<SessionConfig[]> {
  const forNew = await link.call('project.config', {});
  const log = sessionId ? project.session(sessionId).log : undefined;
  // The user may just have made the session stricter in another process.
  log?.catchUp();
  return log ? [forNew, log.state.config] : [forNew];
}

/** A provider's key goes to whatever address is named for it. */
function addressNeed(name: string, baseUrl: string | undefined, chosen: SessionConfig[]): Grant[] {
  const isChosen = chosen.some(({ model }) => model && model.baseUrl === baseUrl && sameProvider(model.name, name));
  return baseUrl === undefined || isChosen ? [] : ['keys'];
}

async function configNeed(
  { config: { model, mode }, sessionId }: { config: SessionConfig; sessionId?: string },
  around: Surroundings,
): Promise<Need> {
  const chosen = await usersChoices(around, sessionId);
  const isNewFile = isModelFile(model?.name) && !chosen.some((one) => one.model?.name === model?.name);
  return [
    ...modeNeed(mode, chosen),
    ...(model ? addressNeed(model.name, model.baseUrl, chosen) : []),
    ...(isNewFile ? (['shell'] as const) : []),
  ];
}

/** A mentioned file is read at once, and the request that holds it can be viewed. */
function mentionsOutside(text: string, { root }: Workdir, project: string): boolean {
  const isOutside = (name: string) => {
    const file = resolvePath(root, name);
    return !isInside(root, file) && !isInside(project, file) && fs.existsSync(file);
  };
  return mentionsIn(text, isOutside).some(({ found }) => found);
}

/** What follows a slash command's name may be filled into the shell commands of its template. */
async function callsShell(text: string, workdir: Workdir, project: string): Promise<boolean> {
  if (!/^\s*[/$]/.test(text)) return false;
  // The turn that takes the message may have `--trust`, in this process or another.
  for (const trusted of [true, false]) {
    const templates = await loadTemplates({ root: project, home: workdir.home, trusted: () => trusted });
    const { template } = invocationIn(text, valuesOf(templates));
    if (template && inlineCommands(template.body).length > 0) return true;
  }
  return false;
}

async function messageNeed(
  { sessionId, text = '' }: { sessionId: string; text?: string },
  { project }: Surroundings,
): Promise<Need> {
  const { workdir } = project.session(sessionId);
  return mentionsOutside(text, workdir, project.root) || (await callsShell(text, workdir, project.root))
    ? ['shell']
    : [];
}

async function liftingNeed(
  { sessionId, text, rules = [] }: { sessionId: string; text: string; rules?: string[] },
  { link }: Surroundings,
): Promise<Need> {
  const { pins } = await link.call('summary.read', { sessionId });
  const lifts = pins.some((pin) => pin.text === text && pin.rules.some((rule) => !rules.includes(rule)));
  return lifts ? ['settings'] : [];
}

/** The user's memories reach beyond the device's project, and any change to an enforced one may lift its rules. */
async function memoryNeed({ id, scope }: { id?: string; scope?: string }, { link }: Surroundings): Promise<Need> {
  const memory = (await link.call('memory.list', {})).memories.find((one) => one.id === id);
  return scope === 'user' || memory?.scope === 'user' || memory?.enforced ? ['settings'] : [];
}

type SideDoors = {
  [Name in DeviceCommand]?: (input: InputOf<EngineCommands[Name]>, around: Surroundings) => Need | Promise<Need>;
};

/** The commands that take a session's configuration. The compiler demands an entry for each. */
type Configuring = {
  [Name in DeviceCommand]: InputOf<EngineCommands[Name]> extends { config: SessionConfig } ? Name : never;
}[DeviceCommand];

/** Each gives what an input needs beyond its command's entry in the table of grants. */
export const sideDoors: SideDoors & Required<Pick<SideDoors, Configuring>> = {
  'message.check': configNeed,
  'session.create': configNeed,
  'session.configure': configNeed,
  'worktree.start': configNeed,
  'tasks.draft': configNeed,
  'tasks.add': configNeed,
  'task.retry': configNeed,
  'session.send': messageNeed,
  'input.edit': messageNeed,
  'pin.enforce': liftingNeed,
  'pin.remove': liftingNeed,
  'memory.add': memoryNeed,
  'memory.keep': memoryNeed,
  'memory.edit': memoryNeed,
  'memory.drop': memoryNeed,
  'memory.enforce': memoryNeed,
  'memory.restore': ({ id }, { project }) =>
    new MemoryStore(project.workdir.home, project.root).droppedFrom(id)?.scope === 'user' ? ['settings'] : [],

  async 'approval.resolve'({ sessionId, decision }, around) {
    if (decision.verdict !== 'allow') return [];
    const forMode = decision.mode ? modeNeed(decision.mode, await usersChoices(around, sessionId)) : [];
    return decision.remember ? ['settings', ...forMode] : forMode;
  },

  async 'provider.test'({ provider, baseUrl, key, settings }, around) {
    if (key !== undefined || settings) return ['keys', ...keyCommandNeed(settings)];
    if (!baseUrl) return [];
    const inUse = around.project.loadedSessions.map(({ log }) => log.state.config);
    return addressNeed(`${provider}/`, baseUrl, [...(await usersChoices(around)), ...inUse]);
  },

  'settings.write'({ path, value }) {
    const need = settingNeed(path[0] ?? '');
    if (need === 'never') return need;
    if ((path[0] === 'mode' && value === 'full') || isModelFile(value)) return [...need, 'shell'];
    return [...need, ...keyCommandNeed([path, value])];
  },

  'terminal.stop': ({ terminalId }, { project }) =>
    terminalsFor({ project }).some(({ id, sessionId }) => id === terminalId && sessionId) ? [] : ['shell'],

  'insights.read': ({ scope }) => (scope === 'everything' ? ['settings'] : []),
};
