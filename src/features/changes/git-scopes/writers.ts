// Says who made each hunk of a git scope.

import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Author, Writer } from '../../../protocol/events/changes.ts';
import type { Hunk } from '../../../protocol/events/diff.ts';
import { type Content, linkMode } from '../../../workspace/checkpoints/files.ts';
import { editsBetween, linesOf } from '../../../workspace/checkpoints/merge.ts';
import { idOf, versionOfContent } from '../../../workspace/checkpoints/shadow-git.ts';
import { versionsIn } from '../../../workspace/checkpoints/store.ts';
import type { Entry } from '../../../workspace/worktrees/repository.ts';
import { blame, type Mark, type Version } from './blame.ts';
import { contentsOf, type GitChange } from './compare.ts';
import type { Step, Steps } from './steps.ts';
import type { WorkTree } from './work-tree.ts';

export interface Attribution {
  /** Who created, deleted or renamed the file, changed its mode, or wrote what has no hunks. */
  whole: Writer[];
  hunks: Mark[];
  by: Author;
  callIds: string[];
  authors: string[];
}

/** Older steps of one file are forgotten. */
const mostSteps = 60;
const batchSize = 100;

/** Of a mode, git knows only whether the file is a link or can be run. */
const asTracked = (version?: string) =>
  version && `${Number.parseInt(version, 8) & (linkMode | 0o100)} ${idOf(version)}`;
const versionOf = (entry?: Entry) => entry && `${entry.mode}:${entry.id}`;
const same = (a?: string, b?: string) => asTracked(a) === asTracked(b);

const plainLines = (content?: Content) => (content ? linesOf(content).map((line) => line.replace(/\r\n$/, '\n')) : []);

/** A renamed file's two ends become one step. */
function stepsOf({ diff: { path, movedFrom } }: GitChange, all: Steps): { steps: Step[]; renamer?: Writer } {
  const [old, steps] = [all.get(movedFrom ?? '') ?? [], all.get(path) ?? []];
  const [deletion, [creation, ...later]] = [old.at(-1), steps];
  if (!deletion || deletion.after || !creation || creation.before) return { steps: [...old, ...steps] };
  return { steps: [...old.slice(0, -1), { ...creation, before: deletion.before }, ...later], renamer: deletion.writer };
}

/** The one writer whose steps lead from one side to the other without a gap. No line need be read then. */
function soleWriter({ before, after }: GitChange, steps: Step[]): Writer | undefined {
  const start = steps.findLastIndex((step) => same(step.before, versionOf(before)));
  const chain = steps.slice(start);
  const isWhole =
    start >= 0 && chain.every((step, at) => same(step.after, chain[at + 1] ? chain[at + 1]?.before : versionOf(after)));
  // What an earlier step took away, such as the user's own lines in a stash, may have come back.
  const isFresh = start === 0 || chain.every(({ by }) => by !== 'command');
  return isWhole && isFresh && chain.every(({ writer }) => writer === chain[0]?.writer) ? chain[0]?.writer : undefined;
}

/** A command may only have fetched someone else's commit, whereas a file tool has written the lines. */
function writerOfAll(change: GitChange, steps: Step[], commits: Step[]): Writer | undefined {
  if (commits.length === 0) return steps.length === 0 ? 'user' : soleWriter(change, steps);
  if (steps.every(({ by }) => by !== 'tool')) return soleWriter(change, commits);
  return steps.every(({ by }) => by === 'tool') ? soleWriter(change, steps) : undefined;
}

function markOf({ oldStart, newStart, lines }: Hunk, { added, removed }: ReturnType<typeof blame>): Mark {
  let [old, next] = [oldStart - 1, newStart - 1];
  let run = 0;
  const changed = lines.flatMap((line) => {
    if (line.startsWith(' ')) [old, next, run] = [old + 1, next + 1, run + 1];
    if (!/^[-+]/.test(line)) return [];
    return { run, telling: /[\p{L}\p{N}]/u.test(line), mark: line.startsWith('+') ? added[next++] : removed[old++] };
  });
  // Two diffs may pair blank lines and brackets differently, so those count only where nothing else has changed.
  const marks = [...Map.groupBy(changed, (line) => line.run).values()].flatMap((all) =>
    (all.some(({ telling }) => telling) ? all.filter(({ telling }) => telling) : all).flatMap(({ mark }) => mark ?? []),
  );
  return { writers: marks.flatMap(({ writers }) => writers), touchedUp: marks.some(({ touchedUp }) => touchedUp) };
}

interface Evidence {
  change: GitChange;
  steps: Step[];
  commits: Step[];
  attribution: Attribution;
}

async function readLines(tree: WorkTree, batch: Evidence[]): Promise<void> {
  const textual = batch.filter(({ change }) => change.diff.hunks.length > 0);
  const [sides, stored, blobs] = await Promise.all([
    contentsOf(
      tree,
      batch.map(({ change }) => change),
    ),
    tree.workdir.checkpoints.store.read(versionsIn(textual.flatMap(({ steps }) => steps)), 'existing'),
    tree.blobs(textual.flatMap(({ commits }) => versionsIn(commits).map(idOf))),
  ]);
  const committed = (version = '') => {
    const bytes = blobs.get(idOf(version));
    return plainLines(bytes && { mode: 0, bytes });
  };
  for (const [at, { change, steps, commits, attribution }] of batch.entries()) {
    await yieldToOthers();
    const [old, now] = sides[at] ?? [];
    const present = [versionOf(change.after), ...(now ? [versionOfContent(now)] : [])];
    const madeIt = ({ after }: Step) => present.some((version) => same(after, version));
    const last = steps.findLast((step) => step.writer !== 'user' && madeIt(step));
    const maker = (last?.by !== 'tool' && commits.findLast(madeIt)) || last;
    const { hunks } = change.diff;
    if (hunks.length === 0) {
      attribution.whole.push(maker?.writer ?? 'user');
      continue;
    }
    const foreign = { added: new Set<string>(), removed: new Set<string>() };
    for (const { before, after } of commits) {
      const lines = committed(before);
      for (const edit of editsBetween(lines, committed(after))) {
        for (const line of edit.lines) foreign.added.add(line);
        for (const line of lines.slice(edit.start, edit.end)) foreign.removed.add(line);
      }
    }
    const versions = steps
      .filter((step) => versionsIn([step]).every((version) => stored.has(version)))
      .flatMap(({ before = '', after = '', writer, by }): Version[] => [
        { lines: plainLines(stored.get(before)), writer: 'user' },
        { lines: plainLines(stored.get(after)), writer, certain: by === 'tool' },
      ]);
    const marks = blame(plainLines(old), [...versions, { lines: plainLines(now), writer: 'user' }], foreign);
    attribution.hunks = hunks.map((hunk) => {
      const mark = markOf(hunk, marks);
      return mark.writers.length > 0 ? mark : { writers: [maker?.writer ?? 'user'] };
    });
  }
}

/** Who gave a file the mode that it has, if that has changed. */
function modeWriter({ before, after }: GitChange, steps: Step[]): Writer[] {
  if (!before || !after || before.mode === after.mode) return [];
  const hasIt = (version?: string) => !!version && same(`${version.split(':')[0]}:`, `${after.mode}:`);
  return [steps.findLast((step) => step.before && !hasIt(step.before) && hasIt(step.after))?.writer ?? 'user'];
}

export async function attribute(tree: WorkTree, changes: GitChange[], sessions: Steps, foreign: Steps) {
  const unsettled: Evidence[] = [];
  const attributions = changes.map((change): Attribution => {
    const [here, elsewhere] = [stepsOf(change, sessions), stepsOf(change, foreign)];
    const [steps, commits] = [here.steps.slice(-mostSteps), elsewhere.steps.slice(-mostSteps)];
    const own = here.steps.filter(({ writer }) => writer === 'agent');
    const attribution: Attribution = {
      whole: modeWriter(change, [...steps, ...commits]),
      hunks: [],
      by: own.some(({ by }) => by === 'command') ? 'command' : 'tool',
      callIds: [...new Set(own.flatMap(({ callIds }) => callIds))],
      authors: [...new Set(commits.flatMap(({ author }) => author ?? []))],
    };
    if (change.diff.movedFrom) attribution.whole.push(elsewhere.renamer ?? here.renamer ?? 'user');
    if (change.before?.id === change.after?.id) return attribution;
    const sole = writerOfAll(change, steps, commits);
    if (!sole) unsettled.push({ change, steps, commits, attribution });
    else if (change.diff.hunks.length === 0) attribution.whole.push(sole);
    else attribution.hunks = change.diff.hunks.map(() => ({ writers: [sole] }));
    return attribution;
  });
  for (let at = 0; at < unsettled.length; at += batchSize) await readLines(tree, unsettled.slice(at, at + batchSize));
  return attributions;
}
