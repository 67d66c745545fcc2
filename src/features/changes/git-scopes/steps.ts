// What is known of how each file came to be as it is: the agents' writes in this folder, and other people's commits.
import fs from 'node:fs';
import path from 'node:path';
import type { Workdir } from '../../../agent/session/workdir.ts';
import { lineIfAny } from '../../../platform/git.ts';
import type { Author, Writer } from '../../../protocol/events/changes.ts';
import type { WorkTree } from './work-tree.ts';

/** `before` and `after` are versions, as in a checkpoint. */
export interface Step {
  writer: Writer;
  before?: string;
  after?: string;
  at: number;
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
    for await (const event of ledger.scan(id, ['files.changed', 'files.reverted'])) {
      const { at, head, callId } = event;
      const agent = id === sessionId ? 'agent' : 'session';
      for (const { path: file, before, after } of event.files) {
        const who =
          event.type === 'files.changed' ? ({ writer: agent, by: event.by } as const) : ({ writer: 'user' } as const);
        // A fork holds copies of its origin's events, and a parent of its sub-agents'.
        const key = `${before} ${after} ${file}`;
        if ((sources.get(key) ?? id) !== id) continue;
        sources.set(key, id);
        found.push([file, { ...who, before, after, at, head, callIds: callId ? [callId] : [] }]);
      }
    }
  }
  const steps: Steps = new Map();
  for (const [file, step] of found.sort(([, a], [, b]) => a.at - b.at)) add(steps, file, step);
  return steps;
}

/** The changes since `from` in commits whose author is not the user, with those of a merge in progress. */
export async function foreignSteps(tree: WorkTree, from: string, head: string): Promise<Steps> {
  const steps: Steps = new Map();
  const merged = fs.existsSync(path.join(tree.folder, 'MERGE_HEAD')) ? ['MERGE_HEAD'] : [];
  if (from === head && merged.length === 0) return steps;
  const [identity, listed] = await Promise.all([
    lineIfAny(tree.git(['var', 'GIT_AUTHOR_IDENT'])),
    tree.git([
      ...['rev-list', '--no-merges', '--topo-order', '--reverse', `-${mostCommits}`, '--format=%H%x00%ae%x00%an'],
      ...[head, ...merged, `^${from}`, '--'],
    ]),
  ]);
  const authors = new Map<string, string>();
  for (const row of `${listed}`.split('\n')) {
    const [commit = '', email, name = ''] = row.split('\0');
    if (email !== undefined && !identity?.toLowerCase().includes(`<${email.toLowerCase()}>`)) authors.set(commit, name);
  }
  if (authors.size === 0) return steps;
  const output = await tree.git(['diff-tree', '--stdin', '-r', '-z', '--root'], `${[...authors.keys()].join('\n')}\n`);
  const fields = `${output}`.split('\0').values();
  const version = (mode?: string, id?: string) => (Number(mode) === 0 ? undefined : `${mode}:${id}`);
  let author: string | undefined;
  for (const field of fields) {
    if (!field.startsWith(':')) author = authors.get(field);
    else {
      const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ');
      const sides = { before: version(oldMode, oldId), after: version(newMode, newId) };
      add(steps, tree.pathOf(fields.next().value ?? ''), { writer: 'commit', ...sides, at: 0, callIds: [], author });
    }
  }
  return steps;
}
