// Sets the agent's changes against the files and the repository as they are now.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Session } from '../../agent/session/session.ts';
import type { Author } from '../../protocol/events/changes.ts';
import { type Content, sameContent } from '../../workspace/checkpoints/files.ts';
import { versionOfContent } from '../../workspace/checkpoints/shadow.ts';
import { versionsIn } from '../../workspace/checkpoints/store.ts';
import { type Actor, Authorship, type Stretch } from './authorship.ts';
import { Heads } from './heads.ts';
import { type History, namesOf, type Step, type Trail } from './history.ts';
import { contentOf, type Pieces, piecesOf } from './pieces.ts';

type Now = Content | undefined | 'uncovered';

export interface NetChange {
  path: string;
  by: Author;
  callIds: string[];
  of: number[];
  /** The file as it would be without the agent's changes, with them as the agent left them, and as it is. */
  base?: Content;
  tip?: Content;
  now: Now;
  /** Someone else has changed the file since the last step. */
  editedSince: boolean;
  stretches: Stretch[];
  /** Some of the agent's changes are left out, since they are committed. */
  committed: boolean;
  /** The deletion of the file's old name. */
  from?: NetChange;
}

/** The file in HEAD at a step or, with none, now. */
type HeadAt = (step?: Step) => Pieces | undefined;

const batchSize = 50;

const writesOf = ({ steps }: Trail) => steps.filter(({ kind }) => kind !== 'commit');
const isEditedBetween = (trail: Trail) =>
  writesOf(trail).some(({ before }, at, all) => at > 0 && before !== all[at - 1]?.after);
const isEditedSince = (trail: Trail, now: Now) =>
  now === 'uncovered' || (now && versionOfContent(now)) !== writesOf(trail).at(-1)?.after;

function actorOf({ kind, seq, of = [] }: Step, trail: Trail, file: Authorship): Actor {
  if (kind === 'change') return { type: 'agent', seq };
  if (kind !== 'revert' && kind !== 'redo') return { type: 'other' };
  // Taking back only what is followed here moves the agent's own work to and fro.
  const inner = of.every((one) => trail.of.includes(one) && !file.isCommitted(one));
  return inner ? { type: 'agent', seq } : { type: kind, seq, of };
}

function replay(trail: Trail, contents: Map<string, Content>, now: Now, headAt: HeadAt): NetChange {
  const pieces = (version = '') => piecesOf(contents.get(version));
  let version = trail.steps[0]?.before;
  const file = new Authorship(pieces(version));
  /** A commit may have come before the edits that lie between two steps, or after them. */
  const catchUp = (head?: Pieces, edited?: Pieces) => {
    if (head) file.seeHead(head);
    if (edited) file.change(edited, { type: 'other' });
    if (head && edited) file.seeHead(head);
  };
  for (const step of trail.steps) {
    if (step.kind === 'commit') file.seeCommit(pieces(step.before), pieces(step.after));
    else {
      catchUp(headAt(step), step.before === version ? undefined : pieces(step.before));
      file.change(pieces(step.after), actorOf(step, trail, file));
      version = step.after;
    }
  }
  const editedSince = isEditedSince(trail, now);
  catchUp(headAt(), editedSince && now !== 'uncovered' ? piecesOf(now) : undefined);
  const { path, by, callIds, of } = trail;
  const [base, tip] = [contentOf(file.side('base')), contentOf(file.side('left'))];
  return { path, by, callIds, of, base, tip, now, editedSince, stretches: file.live, committed: file.holdsCommitted };
}

/** git is started only for files that it can say something new about: HEAD has moved, or someone has edited them. */
async function headsFor(heads: Heads | undefined, trails: Map<Trail, Now>): Promise<(trail: Trail) => HeadAt> {
  const commits = new Map<Step | undefined, string>();
  const names = new Set<string>();
  for (const [trail, now] of trails) {
    if (!heads) break;
    for (const step of trail.steps) commits.set(step, await heads.at(step));
    const moved = trail.steps.some((step) => commits.get(step) !== heads.now);
    if (moved || isEditedBetween(trail) || isEditedSince(trail, now)) names.add(trail.path);
  }
  if (heads) commits.set(undefined, heads.now);
  const inCommit = names.size > 0 ? await heads?.read([...names], [...commits.values()]) : undefined;
  return ({ path }) =>
    (step) =>
      names.has(path) ? inCommit?.(path, commits.get(step) ?? '') : undefined;
}

export const isChanged = ({ base, tip }: NetChange): boolean => !sameContent(base, tip);

/** A change under each name that it touches. */
export const bothNames = (change: NetChange): NetChange[] => (change.from ? [change.from, change] : [change]);

/** Joins a file to the deletions of its old names. What the user wrote under one of those has come along with it. */
function underOneName(last: NetChange, earlier: NetChange[]): NetChange[] {
  if (!last.tip || !isChanged(last)) return [...earlier, last];
  const others = earlier.filter(({ stretches }) => !stretches.some(({ rescued }) => rescued));
  const stretches = last.stretches.map((one) => ({ ...one, mixed: one.mixed || others.length < earlier.length }));
  const change = { ...last, stretches };
  const from = change.base ? undefined : others.find(({ base, tip }) => base && !tip);
  if (!from) return [...others, change];
  const by = [from, change].some((one) => one.by === 'command') ? 'command' : 'tool';
  const callIds = [...new Set([...from.callIds, ...change.callIds])];
  return [...others.filter((one) => one !== from), { ...change, by, callIds, from: { ...from, by } }];
}

/** Reads a few files at a time. It also yields those of which no change is left. */
export async function* netChanges({ workdir }: Session, history: History): AsyncGenerator<NetChange> {
  const { store } = workdir.checkpoints;
  const heads = history.hidesCommitted && history.trails.length > 0 ? await Heads.of(workdir) : undefined;
  for (let at = 0; at < history.trails.length; at += batchSize) {
    const batch = history.trails.slice(at, at + batchSize);
    const current = new Map<Trail, Now>();
    for (const trail of batch.flatMap(namesOf)) current.set(trail, await store.current(trail.path));
    const contents = await store.read(versionsIn([...current.keys()].flatMap(({ steps }) => steps)));
    const headAt = await headsFor(heads, current);
    const changeOf = (trail: Trail) => replay(trail, contents, current.get(trail), headAt(trail));
    for (const trail of batch) {
      yield* underOneName(changeOf(trail), (trail.earlier ?? []).map(changeOf));
      await yieldToOthers();
    }
  }
}
