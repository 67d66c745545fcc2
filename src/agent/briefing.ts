import os from 'node:os';
import { type Note, standingNote } from '../context/notes.ts';
import { repositoryRoot } from '../workspace/repository.ts';
import { shellName } from '../workspace/shell/login-environment.ts';
import { mcpNotes } from './mcp/offer.ts';
import type { Session } from './session.ts';
import { inheritedPins, modeOf } from './sub-agents/lineage.ts';
import type { Turn } from './turn.ts';

const systems: Record<string, string> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' };

/** Tells the model whatever has changed since it was last told: the place, the date, the mode, the instructions. */
export function brief(turn: Turn): void {
  const { session, log, bench } = turn;
  const mode = modeOf(session);
  if (mode !== log.state.config.mode) log.append({ type: 'session.configured', config: { ...log.state.config, mode } });
  const kinds = turn.tools().some(({ name }) => name === 'agent')
    ? turn.agentKinds().filter(({ builtIn }) => !builtIn)
    : [];

  const { seen, told } = log.conversation;
  const { notes: instructions, problems } = turn.instructions.discover(seen.keys());
  for (const problem of problems) turn.warnOnce(problem);

  const system = systems[os.platform()] ?? os.platform();
  const notes = [
    standingNote('environment', { root: bench.root, git: repositoryRoot(bench.root), system, shell: shellName() }),
    standingNote('date', { date: new Date().toDateString() }),
    ...instructions,
    ...turn.instructions.withdrawn(told.keys()),
    ...(kinds.length > 0 ? [standingNote('agent-kinds', { kinds })] : []),
    ...mcpNotes(turn),
    ...corrections(session),
    standingNote(session.parent && mode === 'plan' ? 'mode-read-only' : `mode-${mode}`, {}, 'mode'),
  ];
  log.append(...notes.filter(({ topic, value }) => told.get(topic) !== value));
  log.append(
    ...log.state.queuedNotes.map(({ seq, topic, text }): Note => ({ type: 'note.added', topic, text, queued: seq })),
  );
}

/** What the user has pinned or written in the Summary panel. After a compaction, their summary is in the opening. */
function corrections(session: Session): Note[] {
  const { memory, conversation } = session.log;
  const own = [...memory.pins.values()].filter(({ source, rules }) => source === 'user' || rules.length > 0);
  const pins = [...inheritedPins(session), ...own];
  const notes = pins.length > 0 || conversation.told.has('pins') ? [standingNote('pins', { pins })] : [];
  const edited = memory.revisions.findLast(({ author }) => author === 'user');
  if (edited && memory.compactedThrough === 0) notes.push(standingNote('summary-corrected', { summary: edited.text }));
  return notes;
}
