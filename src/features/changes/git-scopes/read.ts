// The scopes "Uncommitted" and "Branch against its base".

import { createHash } from 'node:crypto';
import type { Workdir } from '../../../agent/session/workdir.ts';
import { fromNulList, line, lineIfAny } from '../../../platform/git.ts';
import { unfinishedIn } from '../../../platform/repository.ts';
import type { ChangedFile, Changes, GitScope, Part, Sides, Writer } from '../../../protocol/events/changes.ts';
import type { Hunk } from '../../../protocol/events/diff.ts';
import { Problem } from '../../../protocol/problem.ts';
import { counted } from '../../../protocol/text/figures.ts';
import { type Redactor, redactDiffs, redactorOf } from '../../../safety/secrets/redact.ts';
import { mayBeSecret } from '../../../safety/secrets/secret-files.ts';
import { secretValues } from '../../../safety/secrets/secret-values.ts';
import { visitYielding } from '../../../workspace/checkpoints/file-lister.ts';
import type { Content } from '../../../workspace/checkpoints/files.ts';
import { readDetails } from '../../branches/read.ts';
import { idFrom, occurrence } from '../parts.ts';
import { noLongerShown, showSides } from '../sides.ts';
import type { Mark } from './blame.ts';
import { compare, contentsOf, type GitChange, looksLikeImage } from './compare.ts';
import { readCommits, sessionSteps, withoutCheckouts } from './steps.ts';
import { WorkTree } from './work-tree.ts';
import { type Attribution, attribute } from './writers.ts';

/** A folder, and the session that looks at it, if any. */
export interface Place {
  workdir: Workdir;
  project: string;
  sessionId?: string;
}

const writerOrder: Writer[] = ['agent', 'session', 'user', 'commit'];
const inOrder = (writers: Writer[]) => writerOrder.filter((writer) => writers.includes(writer));

export const versionOf = ({ before, after }: GitChange): string => idFrom(before, after);

/** Whether two hunks of one file have a line of their new sides in common. */
export const overlap = (a: Hunk, b: Hunk): boolean =>
  a.newStart < b.newStart + Math.max(1, b.newLines) && b.newStart < a.newStart + Math.max(1, a.newLines);

/** The commit, or the empty tree, that is a scope's old side. */
async function startOf(tree: WorkTree, { type }: GitScope): Promise<{ from: string; head: string; base?: string }> {
  const [head, details] = await Promise.all([
    tree.head(),
    type === 'branch' ? readDetails(tree.repository) : undefined,
  ]);
  if (!details?.state.head) return { from: head, head };
  const { base, defaultBranch } = details.state;
  if (!base) {
    const way = 'Fetch it, or name it with git remote set-head origin BRANCH.';
    throw new Problem('changes.no-base', `There is no default branch, such as main, to compare with. ${way}`);
  }
  const ref = `refs/${base === defaultBranch ? 'heads' : 'remotes'}/${base}`;
  const from = await lineIfAny(tree.git(['merge-base', ref, head]));
  if (from) return { from, head, base };
  if ((await line(tree.git(['rev-parse', '--is-shallow-repository']))) === 'true') {
    const why = `This clone is shallow, and lacks the commit at which the branch left ${base}.`;
    throw new Problem('changes.shallow', `${why} Run git fetch --unshallow.`);
  }
  throw new Problem('changes.no-base', `This branch has no commit in common with ${base}, so they cannot be compared.`);
}

/** The old side of a file such as `.npmrc` may hold a secret that no file holds any more. */
function redactorFor(tree: WorkTree, { diff }: GitChange, old: () => string, redact: Redactor): Redactor {
  if (!mayBeSecret(tree.fileOf(tree.nameOf(diff.movedFrom ?? diff.path)))) return redact;
  const redactOld = redactorOf(secretValues(old()));
  return (text) => redactOld(redact(text));
}

/** `open` is the file's change against HEAD. Only a part that lies in it can be reverted. */
function fileOf(change: GitChange, attribution: Attribution, open?: GitChange): ChangedFile {
  const { diff } = change;
  const { hunks: marks, whole: others, authors, ...calls } = attribution;
  const writers = inOrder([...others, ...marks.flatMap((mark) => mark.writers)]);
  const version = versionOf(change);
  const partOf = (id: string, { writers, touchedUp }: Mark, isOpen: boolean): Part => {
    const standing = !isOpen || !writers.includes('agent') ? 'fixed' : touchedUp ? 'conflict' : 'applied';
    return { id, kept: false, standing, writers: inOrder(writers) };
  };
  const isNew = diff.change === 'added' || !!diff.movedFrom;
  const whole = isNew || diff.change === 'deleted' || !!diff.remark || diff.hunks.length === 0;
  const touchedUp = marks.some((mark) => mark.touchedUp) || (isNew && writers.length > 1);
  const texts = diff.hunks.map(({ lines }) => lines.filter((text) => /^[-+]/.test(text)).join('\n'));
  const parts = whole
    ? [partOf(idFrom(diff.path, version), { writers, touchedUp }, !!open)]
    : diff.hunks.map((hunk, at) => {
        const isOpen = !!open?.diff.hunks.some((other) => overlap(hunk, other));
        return partOf(idFrom(diff.path, texts[at], occurrence(texts, at)), marks[at] ?? { writers }, isOpen);
      });
  return {
    ...diff,
    ...calls,
    ...(writers.includes('commit') && { authors }),
    ...(looksLikeImage(diff.path) && diff.hunks.length === 0 && { image: true }),
    writers,
    version,
    editedSince: false,
    whole,
    parts,
  };
}

function remarkOn(tree: WorkTree, outside: number): string {
  const work = unfinishedIn(tree.folder);
  const beyond = outside > 0 && `Not shown: ${counted(outside, 'changed file')} outside this project's folder.`;
  return [work && `A ${work} is in progress, and its changes are among these.`, beyond].filter(Boolean).join(' ');
}

/** Also returns what git made of each file, in the same order. */
export async function readGitScope({ workdir, project, sessionId }: Place, scope: GitScope, paths?: string[]) {
  // The redactor must precede `isSecretPath`, since it finds the links that make their targets secret.
  const [tree, redact, steps] = await Promise.all([
    WorkTree.open(workdir),
    workdir.secrets.redactor(),
    sessionSteps(workdir, project, sessionId),
  ]);
  const { from, head, base } = await startOf(tree, scope);
  const { all, open, commits } = await tree.survey(async (survey) => {
    const [all, commits, committed] = await Promise.all([
      compare(tree, survey, from, paths),
      readCommits(tree, from, head),
      from === head ? [] : tree.git(['diff-tree', '-r', '-z', '--name-only', from, head]).then(fromNulList),
    ]);
    // A file that no commit of the branch has changed has the same diff against HEAD.
    const open = new Map(all.changes.map((change) => [change.diff.path, change]));
    const own = committed
      .map(tree.pathOf)
      .filter((file) => open.delete(file) && steps.get(file)?.some(({ writer }) => writer === 'agent'));
    const againstHead = own.length > 0 ? (await compare(tree, survey, head, own)).changes : [];
    for (const change of againstHead) open.set(change.diff.path, change);
    return { all, commits, open };
  });
  const { changes, more, secret, uncovered, outside } = all;
  const attributions = await attribute(tree, changes, withoutCheckouts(steps, commits.dates), commits.foreign);
  const files: ChangedFile[] = [];
  await visitYielding(changes.entries(), ([at, change]) => {
    const file = fileOf(change, attributions[at] as Attribution, open.get(change.diff.path));
    const old = () => file.hunks.flatMap(({ lines }) => lines.map((text) => text.slice(1))).join('\n');
    files.push({ ...file, ...redactDiffs([file], redactorFor(tree, change, old, redact))[0] });
  });
  const remark = remarkOn(tree, outside);
  const extras = { ...(base && { base }), ...(secret.length > 0 && { secret }), ...(remark && { remark }) };
  const shown: Changes = { files, more, failed: [], uncovered, ...extras };
  return { tree, shown, changes };
}

/** The file with the line endings that git has compared. */
function asCompared(tree: WorkTree, content: Content, id?: string): Content {
  const bytes = Buffer.from(content.bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  const plainId = createHash(tree.objectFormat).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  return plainId === id ? { ...content, bytes } : content;
}

export async function readGitSides(
  workdir: Workdir,
  scope: GitScope,
  file: string,
  movedFrom?: string,
): Promise<Sides> {
  const [tree, redact] = await Promise.all([WorkTree.open(workdir), workdir.secrets.redactor()]);
  const { from } = await startOf(tree, scope);
  const { changes } = await tree.survey((survey) =>
    compare(tree, survey, from, movedFrom ? [file, movedFrom] : [file]),
  );
  const change = changes.find(({ diff }) => diff.path === file);
  if (!change) throw noLongerShown(file);
  const [[before, after] = []] = await contentsOf(tree, [change]);
  if ((change.before && !before) || (change.after && !after)) {
    throw new Problem('file.refused', `${file} cannot be shown whole, since it is over 8 MB or is a submodule.`);
  }
  const hiding = redactorFor(tree, change, () => `${before?.bytes}`, redact);
  return {
    ...showSides(hiding, before, after && asCompared(tree, after, change.after?.id)),
    version: versionOf(change),
  };
}
