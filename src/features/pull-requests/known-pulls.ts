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
  /** It is 0 before the first reading, and once the forge's text has been dropped. */
  readAt: number;
  /** When it was first seen to be merged. */
  mergedAt?: number;
  /** The sessions whose work it holds. */
  sessions: string[];
  /** What the user has posted from here. */
  replies: { threadId: string; body: string }[];
}

const most = { pulls: 200, characters: 2e6, ageMs: 30 * 86_400_000 };

const folderIn = (home: string) => path.join(home, 'cache', 'pull-requests');

export const hasText = ({ readAt }: KnownPull): boolean => readAt > 0;

/** What stays is needed to tell a session's pull request, and that a worktree's work has been merged. */
const withoutText = (known: KnownPull): KnownPull => ({
  ...known,
  pull: { ...known.pull, title: '' },
  checks: [],
  threads: [],
  replies: [],
  readAt: 0,
});

/** A damaged file counts as empty, since the forge can be read again. */
function read(file: string): KnownPull[] {
  const { pulls } = parseObject(ifPossible(() => readTextFile(file)) ?? '') ?? {};
  return Array.isArray(pulls) ? pulls : [];
}

/** The first is the one on show, and so is kept whole whatever its size. */
function write(file: string, all: KnownPull[]): void {
  let size = 0;
  const pulls = all.slice(0, most.pulls).map((known, at) => {
    size += at > 0 ? JSON.stringify(known).length : 0;
    return size > most.characters ? withoutText(known) : known;
  });
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify({ pulls }), { fsync: false });
}

/** In every project, drops the text that has not been read for long, and all of a `site` whose login is gone. */
export function dropKeptText(home: string, site?: string): void {
  const goes = (known: KnownPull) =>
    hasText(known) && (known.readAt < Date.now() - most.ageMs || (site && known.pull.url.startsWith(`${site}/`)));
  for (const name of fs.globSync('*.json', { cwd: folderIn(home) })) {
    const file = path.join(folderIn(home), name);
    const pulls = read(file);
    if (pulls.some(goes))
      write(
        file,
        pulls.map((known) => (goes(known) ? withoutText(known) : known)),
      );
  }
}

export class KnownPulls {
  readonly #file: string;

  constructor({ root, workdir }: { root: string; workdir: { home: string } }) {
    const name = createHash('sha256').update(root).digest('hex').slice(0, 16);
    this.#file = path.join(folderIn(workdir.home), `${name}.json`);
  }

  /** The one that was read last comes first. */
  all(): KnownPull[] {
    return read(this.#file);
  }

  ofBranch(branch: string | undefined): KnownPull | undefined {
    return this.all().find(({ pull }) => pull.branch === branch);
  }

  /** `change` gets what was known of this pull request, and returns what to replace. */
  update(pull: PullRequest, change: (before: KnownPull) => Partial<KnownPull>): KnownPull {
    const all = this.all();
    const before = all.find((known) => known.pull.url === pull.url);
    const start = before ?? { pull, checks: [], threads: [], readAt: 0, sessions: [], replies: [] };
    const after = { ...start, ...change(start) };
    if (after.pull.state === 'merged') after.mergedAt ??= Date.now();
    write(this.#file, [after, ...all.filter((known) => known !== before)]);
    return after;
  }

  /** For a branch that turns out to have none, as after a change of remote. What is newer than the reading stays. */
  forgetOpen(branch: string, askedAt: number): void {
    const all = this.all();
    const kept = all.filter(({ pull, readAt }) => pull.branch !== branch || pull.state !== 'open' || readAt >= askedAt);
    if (kept.length < all.length) write(this.#file, kept);
  }
}
