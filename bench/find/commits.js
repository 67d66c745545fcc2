// Chooses a repository's questions by a fixed rule, and the tree from before them in which they are asked.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { syntaxFor } from '../../src/workspace/repo-map/languages.ts';
import { isSideCode } from '../../src/workspace/repo-map/relevance.ts';

const wanted = 240;
const mostFiles = 10;
const mostLines = 500;
const fewestWords = 3;
const routine =
  /^(merge|revert|release|bump|prepare|start version|v?\d+\.\d+|(docs?|chore|ci|build|style|tests?|deps?|go\.mod)\b[^ ]*:)|\b(typos?|pre-commit|lint\w*|upgrade|bump)\b/i;

export const git = (folder, ...args) =>
  execFileSync('git', ['-C', folder, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30 }).trim();

const isSource = (file) => syntaxFor(file) && !isSideCode(file) && !/^docs?\//.test(file);

/** Newest first. The question is the subject, without the numbers of issues. */
function* usableCommits(folder, range) {
  const log = git(folder, 'log', '--no-merges', '--no-renames', '--numstat', '--format=%x00%H %ct %s', ...range);
  for (const entry of log.split('\0').slice(1)) {
    const [head, ...rows] = entry.split('\n').filter(Boolean);
    const [, id, time, subject] = head.match(/^(\w+) (\d+) ?(.*)/s);
    const query = subject.replace(/\(?((fix|close)\w* )?#\d+\)?/gi, '').trim();
    const changes = rows.map((row) => row.split('\t'));
    const lines = changes.reduce((sum, [added, removed]) => sum + (Number(added) + Number(removed) || 0), 0);
    const changed = changes.map(([, , file]) => file);
    const files = changed.filter(isSource);
    if (files.length === 0 || changed.length > mostFiles || lines > mostLines) continue;
    if (routine.test(query) || query.split(/\s+/).length < fewestWords) continue;
    if (changed.some((file) => query.includes(path.basename(file)))) continue;
    yield { id, time, query, files };
  }
}

/** The commit's hash decides whether it is for tuning or held out. */
export function questionsOf(folder) {
  const oldest = [...usableCommits(folder, ['-1500', 'HEAD'])].slice(0, wanted).at(-1);
  const snapshot = oldest && git(folder, 'rev-list', '-1', '--first-parent', `--before=${oldest.time - 1}`, 'HEAD');
  if (!snapshot) throw new Error(`${folder} has too little history.`);
  const present = new Set(git(folder, 'ls-tree', '-r', '--name-only', snapshot).split('\n'));
  const usable = [...usableCommits(folder, [`${snapshot}..HEAD`])]
    .map(({ id, query, files }) => ({
      id,
      query,
      files: files.filter((file) => present.has(file)),
      heldOut: Number.parseInt(id.at(-1), 16) % 2 === 1,
    }))
    .filter(({ files }) => files.length > 0);
  return { snapshot, questions: [...new Map(usable.map((question) => [question.query, question])).values()] };
}
