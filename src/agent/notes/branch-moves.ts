// Tells the model that the user has switched or pulled. The news waits in a file, since any session of the folder may
// be the next to take a step, in any process.
import { hash } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { type Note, standingNote } from '../../context/notes.ts';
import { editJsonFile, readJsonFile } from '../../platform/json-file.ts';
import type { Folders } from '../../platform/paths.ts';
import { ifPossible } from '../../protocol/problem.ts';
import type { SessionScope } from '../session/scope.ts';

const moveSchema = z.object({
  at: z.number(),
  kind: z.enum(['create', 'switch', 'pull']),
  branch: z.string(),
  head: z.string().optional(),
});
type Move = z.infer<typeof moveSchema>;

const fileSchema = z.object({ moves: z.array(moveSchema) });
const mostMoves = 5;

const fileOf = ({ home, root }: Folders) =>
  path.join(home, 'branch-moves', `${hash('sha256', root).slice(0, 16)}.json`);
const movesIn = (folders: Folders) => ifPossible(() => readJsonFile(fileOf(folders), fileSchema))?.moves ?? [];

export function recordMove(folders: Folders, move: Omit<Move, 'at'>): void {
  const moves = [...movesIn(folders), { ...move, head: move.head?.slice(0, 10), at: Date.now() }].slice(-mostMoves);
  ifPossible(() => editJsonFile(fileOf(folders), fileSchema, ['moves'], moves));
}

export function branchMoveNotes({ log, workdir }: SessionScope): Note[] {
  const moves = movesIn(workdir).filter(({ at }) => at > log.state.createdAt);
  if (moves.length === 0) return [];
  const changedFiles = moves.some(({ kind }) => kind !== 'create');
  return [standingNote('branch-moves', { moves: moves.map((move) => ({ ...move, [move.kind]: true })), changedFiles })];
}
