import { type Note, standingNote } from '../../context/notes.ts';
import type { Instruction, Instructions } from '../../extensions/instructions.ts';
import type { Loaded } from '../../extensions/loading.ts';
import type { Setup } from '../../extensions/setup.ts';
import { mcpNotes } from '../../mcp/offer.ts';
import { shellName } from '../../platform/login-environment.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { Extension } from '../../protocol/events/extensions.ts';
import { settingWarnings } from '../../settings/warnings.ts';
import type { Tool } from '../../tools/tool.ts';
import { updateMemories } from '../memory/memory-note.ts';
import { howToTrust } from '../messages/templates.ts';
import { inheritedPins, mcpOf, modeOf } from '../session/lineage.ts';
import type { TurnScope } from '../session/scope.ts';
import { openingNotes } from './opening-notes.ts';

const systems: Record<string, string> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' };

/** Tells the model whatever has changed since it was last told: the place, the date, the mode, the instructions, the memories. */
export async function updateNotes(
  scope: TurnScope,
  { setup, instructions: files, tools }: { setup: Setup; instructions: Instructions; tools: Tool[] },
  opening: boolean,
): Promise<void> {
  const { log, workdir, parent } = scope;
  const mode = modeOf(scope);
  if (mode !== log.state.config.mode) log.append({ type: 'session.configured', config: { ...log.state.config, mode } });
  const has = (tool: string) => tools.some(({ name }) => name === tool);
  const kinds = has('agent') ? setup.agentKinds : [];
  const skills = has('skill') ? setup.templates.filter(({ forModel }) => forModel) : [];

  const { seen, told } = log.conversation;
  const instructions = await files.discover([...seen.keys()]);
  if (!parent) warnOf(scope, [...instructions, ...setup.found]);
  if (opening && !parent)
    for (const text of settingWarnings({ root: log.project, home: workdir.home })) scope.warnOnce(text);

  // This comes first, since an enforced memory's rules may close files that the other notes name.
  const memories = await updateMemories(scope, instructions);
  const shell = shellName();
  const { platform } = process;
  const system = systems[platform] ?? platform;
  const quirks = { mac: platform === 'darwin', gitBash: platform === 'win32' && shell === 'bash' };
  const inContainer = await workdir.sandbox.isContainer();
  const notes = [
    standingNote('environment', { root: workdir.root, git: repositoryRoot(workdir.root), system, shell, ...quirks }),
    ...(opening ? await openingNotes(scope) : []),
    ...(inContainer || told.has('container') ? [standingNote('container', { inContainer })] : []),
    ...(!scope.attended || told.has('attendance') ? [standingNote('attendance', { attended: scope.attended })] : []),
    standingNote('date', { date: new Date().toDateString() }),
    ...instructionNotes(instructions, [...told.keys()]),
    ...memories,
    ...(skills.length > 0 || told.has('skills') ? [standingNote('skills', { skills })] : []),
    ...(kinds.length > 0 ? [standingNote('agent-kinds', { kinds })] : []),
    ...mcpNotes(mcpOf(scope), told.has('mcp-servers')),
    ...corrections(scope),
    standingNote(parent && mode === 'plan' ? 'mode-read-only' : `mode-${mode}`, {}, 'mode'),
  ];
  const news = notes.filter(({ topic, value }) => told.get(topic) !== value);
  log.append(...(await withoutSecrets(scope, news)));
  log.append(
    ...log.state.queuedNotes.map(({ seq, topic, text }): Note => ({ type: 'note.added', topic, text, queued: seq })),
  );
}

/** What a file or a server says may repeat a secret. */
async function withoutSecrets({ workdir }: TurnScope, notes: Note[]): Promise<Note[]> {
  const quotes = ({ topic }: Note) => /^(instructions:|skills$|agent-kinds$|mcp-servers$)/.test(topic);
  if (!notes.some(quotes)) return notes;
  const redact = await workdir.secrets.redactor();
  return notes.map((one) => (quotes(one) ? { ...one, text: redact(one.text) } : one));
}

/** A file that the model was told of is taken back once it is deleted, replaced or switched off. */
function instructionNotes(found: Loaded<Instruction>[], topics: string[]): Note[] {
  const prefix = 'instructions:';
  const notes = found.flatMap(({ file, value }) =>
    value?.due ? [standingNote('instructions', { ...value, file, paths: value.paths.join(', ') }, prefix + file)] : [],
  );
  const gone = topics.filter((topic) => topic.startsWith(prefix) && !notes.some((one) => one.topic === topic));
  return [
    ...notes,
    ...gone.map((topic) => standingNote('instructions-gone', { file: topic.slice(prefix.length) }, topic)),
  ];
}

/** Warns of the rules, hooks and files that the user would count on, but that are not working. */
function warnOf(scope: TurnScope, found: Extension[]): void {
  for (const { kind, name, state, problem, stopsTurns, idleGuard } of found) {
    const lost = kind === 'permissions' ? name !== 'allow' && state !== 'off' : state === 'broken' || state === 'on';
    if (stopsTurns) scope.warnOnce(`${problem} You have switched the file off, so its rules and hooks do not apply.`);
    else if (problem && (lost || (idleGuard && state !== 'off'))) scope.warnOnce(problem);
  }
  const waiting = new Set(found.flatMap(({ state, file }) => (state === 'untrusted' ? [file] : [])));
  if (waiting.size > 0)
    scope.warnOnce(`Some of this project's set-up waits for trust: ${[...waiting].join(', ')}. ${howToTrust}`);
}

/** What the user has pinned or written in the Summary panel. After a compaction, their summary is in the opening. */
function corrections(scope: TurnScope): Note[] {
  const { preserved, conversation } = scope.log;
  const own = [...preserved.pins.values()].filter(({ source, rules }) => source === 'user' || rules.length > 0);
  const pins = [...inheritedPins(scope), ...own];
  const notes = pins.length > 0 || conversation.told.has('pins') ? [standingNote('pins', { pins })] : [];
  const edited = preserved.revisions.findLast(({ author }) => author === 'user');
  if (edited && preserved.compactedThrough === 0)
    notes.push(standingNote('summary-corrected', { summary: edited.text, ahead: edited.carried?.ahead }));
  return notes;
}
