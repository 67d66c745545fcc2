// What is known of how each file came to be as it is: the agents' writes in this folder, and other people's commits.
import fs from 'node:fs';
import path from 'node:path';
import type { Workdir } from '../../../agent/session/workdir.ts';
import { lineIfAny } from '../../../platform/git.ts';
import type { Author, Writer } from '../../../protocol/events/changes.ts';
import { idOf } from '../../../workspace/checkpoints/shadow-git.ts';
import type { WorkTree } from './work-tree.ts';

/** `before` and `after` are versions, as in a checkpoint. */
export interface Step {
  writer: Writer;
  before?: string;
  after?: string;
  at: number;
  /** When its turn began. */
  since?: number;
  by?: Author;
  head?: string;
  callIds: string[];
  /** The name of a commit's author. */
  author?: string;
}

/** By each file's path, the oldest first. */
export type Steps = Map<string, Step[]>;

const mostSessions = 50;
const mostCommits = 2000;

function add(steps: Steps, file: string, step: Step): void {
  const known = steps.get(file) ?? [];
  steps.set(file, known);
  const last = known.at(-1);
  const continues = (['writer', 'by', 'head', 'author'] as const).every((key) => last?.[key] === step[key]);
  // A deletion stays a step of its own, since it may be one end of a rename.
  if (!last?.after || !step.after || !continues || last.after !== step.before) known.push(step);
  else Object.assign(last, { after: step.after, callIds: [...last.callIds, ...step.callIds] });
}

/** A sub-agent's changes are in its parent's events too, so sub-agents are not read. */
export async function sessionSteps(workdir: Workdir, project: string, sessionId?: string): Promise<Steps> {
  const { ledger } = workdir;
  await workdir.checkpoints.settle();
  const branch = sessionId && ledger.summary(sessionId)?.branch;
  const recent = [false, true].flatMap((archived) => ledger.sessions(project, mostSessions, undefined, archived));
  const others = recent.filter((one) => one.id !== sessionId && one.branch === branch).map(({ id }) => id);
  const found: [file: string, Step][] = [];
  const sources = new Map<string, string>();
  for (const id of sessionId ? [sessionId, ...others] : others) {
    let since: number | undefined;
    for await (const event of ledger.scan(id, ['turn.started', 'files.changed', 'files.reverted'])) {
      if (event.type === 'turn.started') {
        since = event.at;
        continue;
      }
      const { at, head, callId } = event;
      const agent = id === sessionId ? 'agent' : 'session';
      for (const { path: file, before, after } of event.files) {
        const who =
          event.type === 'files.changed' ? ({ writer: agent, by: event.by } as const) : ({ writer: 'user' } as const);
        // A fork holds copies of its origin's events, and a parent of its sub-agents'.
        const key = `${before} ${after} ${file}`;
        if ((sources.get(key) ?? id) !== id) continue;
        sources.set(key, id);
        found.push([file, { ...who, before, after, at, since, head, callIds: callId ? [callId] : [] }]);
      }
    }
  }
  const steps: Steps = new Map();
  for (const [file, step] of found.sort(([, a], [, b]) => a.at - b.at)) add(steps, file, step);
  return steps;
}

/** By a file's version and path, when a commit first held it. */
type Dates = Map<string, number>;
const dateKey = (file: string, version = '') => `${idOf(version)} ${file}`;

/** A command that left a file as a commit older than its turn has it, as `git switch` or `git pull` does, wrote nothing. */
export function withoutCheckouts(steps: Steps, dates: Dates): Steps {
  const isCheckout = (file: string, { by, since = 0, before = '', after = '' }: Step) =>
    by === 'command' && idOf(before) !== idOf(after) && (dates.get(dateKey(file, after)) ?? Infinity) <= since;
  return new Map([...steps].map(([file, all]) => [file, all.filter((step) => !isCheckout(file, step))]));
}

/** Reads the commits since `from`, with those of a merge in progress. The `foreign` steps are not by the user. */
export async function readCommits(
  tree: WorkTree,
  from: string,
  head: string,
): Promise<{ foreign: Steps; dates: Dates }> {
  const [foreign, dates]: [Steps, Dates] = [new Map(), new Map()];
  const merged = fs.existsSync(path.join(tree.folder, 'MERGE_HEAD')) ? ['MERGE_HEAD'] : [];
  if (from === head && merged.length === 0) return { foreign, dates };
  const format = '--format=%H%x00%ae%x00%an%x00%ct';
  const [identity, listed] = await Promise.all([
    lineIfAny(tree.git(['var', 'GIT_AUTHOR_IDENT'])),
    tree.git([
      ...['rev-list', '--no-merges', '--topo-order', '--reverse', `-${mostCommits}`, format],
      ...[head, ...merged, `^${from}`, '--'],
    ]),
  ]);
  const commits = new Map<string, { author?: string; at: number }>();
  for (const row of `${listed}`.split('\n')) {
    const [commit = '', email, name, seconds] = row.split('\0');
    if (email === undefined) continue;
    const isOwn = identity?.toLowerCase().includes(`<${email.toLowerCase()}>`);
    // A commit's date is rounded down to a second.
    commits.set(commit, { author: isOwn ? undefined : name, at: (Number(seconds) + 1) * 1000 });
  }
  const output = await tree.git(['diff-tree', '--stdin', '-r', '-z', '--root'], `${[...commits.keys()].join('\n')}\n`);
  const fields = `${output}`.split('\0').values();
  const version = (mode?: string, id?: string) => (Number(mode) === 0 ? undefined : `${mode}:${id}`);
  let commit: ReturnType<typeof commits.get>;
  for (const field of fields) {
    if (!field.startsWith(':')) commit = commits.get(field);
    else if (commit) {
      const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ');
      const [before, after] = [version(oldMode, oldId), version(newMode, newId)];
      const file = tree.pathOf(fields.next().value ?? '');
      for (const key of [dateKey(file, before), dateKey(file, after)]) if (!dates.has(key)) dates.set(key, commit.at);
      if (commit.author !== undefined) add(foreign, file, { writer: 'commit', before, after, callIds: [], ...commit });
    }
  }
  return { foreign, dates };
}
