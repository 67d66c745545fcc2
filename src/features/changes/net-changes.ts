// Works out what is left of the agent's changes, given the files and the repository as they are now.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Session } from '../../agent/session/session.ts';
import { headCommit, repositoryRoot } from '../../platform/repository.ts';
import type { Author } from '../../protocol/events/changes.ts';
import { type Content, sameContent } from '../../workspace/checkpoints/files.ts';
import { versionOfContent } from '../../workspace/checkpoints/shadow-git.ts';
import { versionsIn } from '../../workspace/checkpoints/store.ts';
import { type Actor, Authorship, type Region } from './authorship.ts';
import { readCurrent } from './current-files.ts';
import { Heads } from './heads.ts';
import { type FileStep, type History, namesOf, type Timeline } from './history.ts';
import { asCompared, contentOf, type Pieces, piecesOf, samePieces } from './pieces.ts';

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
  regions: Region[];
  /** Some of the agent's changes are left out, since they are committed. */
  committed: boolean;
  /** The deletion of the file's old name. */
  from?: NetChange;
}

/** The file in HEAD at a step or, with none, now. */
type HeadAt = (step?: FileStep) => Pieces | undefined;

/** A review holds this many files at once. */
export const mostCompared = 1000;
const batchSize = 100;

const versions = new WeakMap<Content, string>();

function versionOf(content: Content): string {
  const version = versions.get(content) ?? versionOfContent(content);
  versions.set(content, version);
  return version;
}

const writesOf = ({ steps }: Timeline) => steps.filter(({ kind }) => kind !== 'commit');
const isEditedBetween = (timeline: Timeline) =>
  writesOf(timeline).some(({ before }, at, all) => at > 0 && before !== all[at - 1]?.after);
const isEditedSince = (timeline: Timeline, now: Now) =>
  now === 'uncovered' || (now && versionOf(now)) !== writesOf(timeline).at(-1)?.after;

function actorOf({ kind, seq, of = [] }: FileStep, timeline: Timeline, file: Authorship): Actor {
  if (kind === 'change') return { type: 'agent', seq };
  if (kind !== 'revert' && kind !== 'redo') return { type: 'other' };
  // A revert or redo of only uncommitted changes in this timeline is treated as another edit by the agent.
  const inner = of.every((one) => timeline.of.includes(one) && !file.isCommitted(one));
  return inner ? { type: 'agent', seq } : { type: kind, seq, of };
}

/** Whether the agent alone has made the file what it is, and has not ended where it began. */
const isAgentsAlone = (timeline: Timeline) => {
  const writes = writesOf(timeline);
  return (
    writes.every(({ kind }) => kind === 'change') &&
    !isEditedBetween(timeline) &&
    writes[0]?.before !== writes.at(-1)?.after
  );
};

/** HEAD now holds the whole file, and did not at any step. */
function isWhollyCommitted(timeline: Timeline, now: Content, headAt: HeadAt): boolean {
  const head = headAt();
  if (!head || !isAgentsAlone(timeline) || isEditedSince(timeline, now) || !samePieces(head, piecesOf(now)))
    return false;
  const compared = asCompared(head);
  return writesOf(timeline).every((step) => !samePieces(asCompared(headAt(step) ?? head), compared));
}

function replay(timeline: Timeline, contents: Map<string, Content>, now: Now, headAt: HeadAt): NetChange {
  const { path, by, callIds, of } = timeline;
  if (now && now !== 'uncovered' && isWhollyCommitted(timeline, now, headAt)) {
    return { path, by, callIds, of, base: now, tip: now, now, editedSince: false, regions: [], committed: true };
  }
  const pieces = (version = '') => piecesOf(contents.get(version));
  let version = timeline.steps[0]?.before;
  const file = new Authorship(pieces(version));
  /** A commit may have come before the edits that lie between two steps, or after them. */
  const catchUp = (head?: Pieces, edited?: Pieces) => {
    if (head) file.seeHead(head);
    if (edited) file.change(edited, { type: 'other' });
    if (head && edited) file.seeHead(head);
  };
  for (const step of timeline.steps) {
    if (step.kind === 'commit') file.seeCommit(pieces(step.before), pieces(step.after));
    else {
      catchUp(headAt(step), step.before === version ? undefined : pieces(step.before));
      file.change(pieces(step.after), actorOf(step, timeline, file));
      version = step.after;
    }
  }
  const editedSince = isEditedSince(timeline, now);
  catchUp(headAt(), editedSince && now !== 'uncovered' ? piecesOf(now) : undefined);
  const [base, tip] = [contentOf(file.side('base')), contentOf(file.side('left'))];
  return { path, by, callIds, of, base, tip, now, editedSince, regions: file.live, committed: file.holdsCommitted };
}

/** git is run only for files whose HEAD has moved or that someone else has edited. */
async function headsFor(
  heads: Heads | undefined,
  timelines: Map<Timeline, Now>,
): Promise<(timeline: Timeline) => HeadAt> {
  const commits = new Map<FileStep | undefined, string>();
  const names = new Set<string>();
  for (const [timeline, now] of timelines) {
    if (!heads) break;
    for (const step of timeline.steps) commits.set(step, await heads.at(step));
    const moved = timeline.steps.some((step) => commits.get(step) !== heads.now);
    if (moved || isEditedBetween(timeline) || isEditedSince(timeline, now)) names.add(timeline.path);
  }
  if (heads) commits.set(undefined, heads.now);
  const inCommit = names.size > 0 ? await heads?.read([...names], [...commits.values()]) : undefined;
  return ({ path }) =>
    (step) =>
      names.has(path) ? inCommit?.(path, commits.get(step) ?? '') : undefined;
}

export const isChanged = ({ base, tip }: NetChange): boolean => !sameContent(base, tip);

/** Splits a rename into the changes to its old and its new path. */
export const bothNames = (change: NetChange): NetChange[] => (change.from ? [change.from, change] : [change]);

/** Joins a renamed file to the deletions of its old names. It is `mixed` if the user edited it under one of those. */
function underOneName(last: NetChange, earlier: NetChange[]): NetChange[] {
  if (!last.tip || !isChanged(last)) return [...earlier, last];
  const others = earlier.filter(({ regions }) => !regions.some(({ rescued }) => rescued));
  const regions = last.regions.map((one) => ({ ...one, mixed: one.mixed || others.length < earlier.length }));
  const change = { ...last, regions };
  const from = change.base ? undefined : others.find(({ base, tip }) => base && !tip);
  if (!from) return [...others, change];
  const by = [from, change].some((one) => one.by === 'command') ? 'command' : 'tool';
  const callIds = [...new Set([...from.callIds, ...change.callIds])];
  return [...others.filter((one) => one !== from), { ...change, by, callIds, from: { ...from, by } }];
}

/** The timelines of files that only the agent has changed, with no commit since. That they are changed needs no replay. */
export async function plainlyChanged({ workdir }: Session, timelines: Timeline[]): Promise<Set<Timeline>> {
  const head = await headCommit(workdir.root);
  const likely = timelines.filter((timeline) => {
    const { steps, earlier } = timeline;
    const isOpen = steps.every((step) => step.kind !== 'commit' && step.head === head);
    return isOpen && !earlier?.length && isAgentsAlone(timeline);
  });
  const found = new Set<Timeline>();
  // Where git keeps its refs in no files, a commit would go unseen.
  if (!head && repositoryRoot(workdir.root)) return found;
  for (let at = 0; at < likely.length; at += batchSize) {
    for (const [timeline, now] of await readCurrent(workdir, likely.slice(at, at + batchSize))) {
      if (!isEditedSince(timeline, now)) found.add(timeline);
    }
  }
  return found;
}

/** Reads a few files at a time. It also yields files of which no change is left. */
export async function* netChanges({ workdir }: Session, history: History): AsyncGenerator<NetChange> {
  const { store } = workdir.checkpoints;
  const heads = history.hidesCommitted && history.timelines.length > 0 ? await Heads.of(workdir) : undefined;
  for (let at = 0; at < history.timelines.length; at += batchSize) {
    const batch = history.timelines.slice(at, at + batchSize);
    const names = batch.flatMap(namesOf);
    const current = await readCurrent(workdir, names);
    // A file that is still as the agent left it has just been read.
    const contents = new Map(
      [...current.values()].flatMap((now) => (now && now !== 'uncovered' ? [[versionOf(now), now] as const] : [])),
    );
    const lacking = versionsIn(names.flatMap(({ steps }) => steps)).filter((version) => !contents.has(version));
    for (const [version, content] of await store.read(lacking)) contents.set(version, content);
    const headAt = await headsFor(heads, current);
    const changeOf = (timeline: Timeline) => replay(timeline, contents, current.get(timeline), headAt(timeline));
    for (const timeline of batch) {
      yield* underOneName(changeOf(timeline), (timeline.earlier ?? []).map(changeOf));
      await yieldToOthers();
    }
  }
}
