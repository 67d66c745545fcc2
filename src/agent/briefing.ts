import os from 'node:os';
import { type Note, standingNote } from '../context/notes.ts';
import { repositoryRoot } from '../workspace/repository.ts';
import { shellName } from '../workspace/shell/login-environment.ts';
import type { SessionLog } from './session-log.ts';
import type { Turn } from './turn.ts';

const systems: Record<string, string> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' };

/** Tells the model whatever has changed since it was last told: the place, the date, the mode, the instructions. */
export function brief(turn: Turn): void {
  const { log, bench } = turn;
  const { seen, told } = log.conversation;
  const { notes: instructions, problems } = turn.instructions.discover(seen.keys());
  for (const problem of problems) turn.warnOnce(problem);

  const system = systems[os.platform()] ?? os.platform();
  const notes = [
    standingNote('environment', { root: bench.root, git: repositoryRoot(bench.root), system, shell: shellName() }),
    standingNote('date', { date: new Date().toDateString() }),
    ...instructions,
    ...turn.instructions.withdrawn(told.keys()),
    ...corrections(log),
    standingNote(`mode-${log.state.config.mode}`, {}, 'mode'),
  ];
  log.append(...notes.filter(({ topic, value }) => told.get(topic) !== value));
}

/** What the user has pinned or written in the Summary panel. After a compaction, their summary is in the opening. */
function corrections({ memory, conversation }: SessionLog): Note[] {
  const pins = [...memory.pins.values()].filter(({ source, rules }) => source === 'user' || rules.length > 0);
  const notes = pins.length > 0 || conversation.told.has('pins') ? [standingNote('pins', { pins })] : [];
  const edited = memory.revisions.findLast(({ author }) => author === 'user');
  if (edited && memory.compactedThrough === 0) notes.push(standingNote('summary-corrected', { summary: edited.text }));
  return notes;
}
