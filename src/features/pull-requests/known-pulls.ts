// What the forge last said of a project's pull requests. It is kept on disk, to be shown offline and after a restart.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readTextFile } from '../../platform/json-file.ts';
import type { ForgeCheck, PullRequest, ReviewThread } from '../../protocol/forge.ts';
import { ifPossible } from '../../protocol/problem.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';

export interface KnownPull {
  pull: PullRequest;
  checks: ForgeCheck[];
  threads: ReviewThread[];
  readAt: number;
  /** When it was first seen to be merged. */
  mergedAt?: number;
  /** The sessions whose work it holds. */
  sessions: string[];
  /** What the user has posted from here. */
  replies: { threadId: string; body: string }[];
}

const mostKept = 200;

export class KnownPulls {
  readonly #file: string;

  constructor({ root, workdir }: { root: string; workdir: { home: string } }) {
    const name = createHash('sha256').update(root).digest('hex').slice(0, 16);
    this.#file = path.join(workdir.home, 'cache', 'pull-requests', `${name}.json`);
  }

  /** The one that was read last comes first. A damaged file counts as empty, since the forge can be read again. */
  all(): KnownPull[] {
    const { pulls } = parseObject(ifPossible(() => readTextFile(this.#file)) ?? '') ?? {};
    return Array.isArray(pulls) ? pulls : [];
  }

  ofBranch(branch: string | undefined): KnownPull | undefined {
    return this.all().find(({ pull }) => pull.branch === branch);
  }

  /** `change` gets what was known of this pull request, and returns what to replace. */
  update(pull: PullRequest, change: (before: KnownPull) => Partial<KnownPull>): KnownPull {
    const all = this.all();
    const before = all.find((known) => known.pull.url === pull.url);
    const start = before ?? { pull, checks: [], threads: [], readAt: Date.now(), sessions: [], replies: [] };
    const after = { ...start, ...change(start) };
    if (after.pull.state === 'merged') after.mergedAt ??= Date.now();
    this.#write([after, ...all.filter((known) => known !== before)]);
    return after;
  }

  /** For a branch that turns out to have none, as after a change of remote. */
  forgetOpen(branch: string): void {
    const all = this.all();
    const kept = all.filter(({ pull }) => pull.branch !== branch || pull.state !== 'open');
    if (kept.length < all.length) this.#write(kept);
  }

  #write(pulls: KnownPull[]): void {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#file, JSON.stringify({ pulls: pulls.slice(0, mostKept) }), { fsync: false });
  }
}
