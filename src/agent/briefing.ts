import os from 'node:os';
import { note } from '../context/notes.ts';
import { repositoryRoot } from '../workspace/repository.ts';
import { shellName } from '../workspace/shell/login-environment.ts';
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
    note('environment', { root: bench.root, git: repositoryRoot(bench.root), system, shell: shellName() }),
    note('date', { date: new Date().toDateString() }),
    ...instructions,
    note(`mode-${log.state.config.mode}`, {}, 'mode'),
  ];
  log.append(...notes.filter(({ topic, value }) => told.get(topic) !== value));
}
