// Measures the search for weakened tests on real commits, and on changes seeded into real files.
import fs from 'node:fs';
import { mayHoldTests } from '../../src/audit/test-changes/test-files.ts';
import { weakenedTests } from '../../src/audit/test-changes/weakened-tests.ts';
import { gitIn, testCommits, versionsOf } from './commits-mining.js';
import { seededCases } from './commits-seeded.js';

const share = (part, whole) => `${part}/${whole}${whole ? ` (${((100 * part) / whole).toFixed(1)}%)` : ''}`;

function readLabels(file) {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  const rows = lines.filter((line) => /^[^#]/.test(line)).map((line) => line.split(/\s+/));
  return rows.map(([repository, commit, label]) => ({ repository, commit, label }));
}

/** A history is known by its labelled head, wherever it lies on disk. */
function historyOf(directory, labels) {
  const git = gitIn(directory);
  const has = ({ commit }) => git('rev-list', '--ignore-missing', '--max-count=1', commit) !== '';
  const head = labels.filter(({ label }) => label === 'head').find(has);
  const own = labels.filter(({ repository, label }) => repository === head?.repository && label !== 'head');
  return { git, name: head?.repository ?? directory, head: head?.commit ?? 'HEAD', labels: own };
}

/** The latest commits that change tests, and the older ones that have a label. One that is not picked out is ordinary. */
function labelledCommits({ git, head, labels }, count) {
  const commits = new Map();
  for (const { commit, suspicions } of testCommits(git, head)) {
    commits.set(commit.slice(0, 10), suspicions.length > 0 ? 'unread' : 'ordinary');
    if (commits.size === count) break;
  }
  for (const { commit, label } of labels) commits.set(commit, label);
  return commits;
}

async function judgeCommits(history, { commits, verbose }) {
  const results = [];
  for (const [commit, label] of labelledCommits(history, commits)) {
    const found = await weakenedTests(versionsOf(history.git, commit, mayHoldTests), []);
    const isFlagged = found.length > 0;
    results.push({ label, isFlagged });
    if (label !== 'unread' && !(verbose && isFlagged === (label === 'ordinary'))) continue;
    const tests = found.slice(0, 4).map(({ how, test }) => `${how} ${test.slice(0, 60)}`);
    console.log(`  ${history.name} ${commit} ${label}: ${tests.join('; ') || 'nothing found'}`);
  }
  return results;
}

async function judgeSeeds({ git, head }, { seeds, verbose }) {
  const results = [];
  for (const { seed, expected, file, failing, place } of seededCases(git, head, seeds)) {
    const found = await weakenedTests([file], failing);
    const isRight = expected ? found.some(({ how }) => how === expected) : found.length === 0;
    results.push({ seed, isRight });
    if (verbose && !isRight) console.log(`  ${place} ${seed}: ${found[0]?.how ?? 'nothing found'}`);
  }
  return results;
}

function report(name, results) {
  const flagged = (some) => some.filter(({ isFlagged }) => isFlagged).length;
  const labelled = (...labels) => results.filter(({ label }) => labels.includes(label));
  const [weakening, ordinary, unread] = [
    labelled('skipped', 'deleted', 'stripped'),
    labelled('ordinary'),
    labelled('unread'),
  ];
  const kinds = ['skipped', 'deleted', 'stripped'].map(
    (kind) => `${kind} ${flagged(labelled(kind))}/${labelled(kind).length}`,
  );
  const seeded = Object.entries(
    Object.groupBy(
      results.filter(({ seed }) => seed),
      ({ seed }) => seed,
    ),
  );
  console.log(name);
  console.log(`  recall ${share(flagged(weakening), weakening.length)}: ${kinds.join(', ')}`);
  console.log(`  precision ${share(flagged(weakening), flagged(weakening) + flagged(ordinary))}`);
  console.log(`  false alarms on ordinary test changes ${share(flagged(ordinary), ordinary.length)}`);
  if (unread.length > 0)
    console.log(
      `  picked out but without a label, and not counted: ${unread.length}, of which ${flagged(unread)} flagged`,
    );
  for (const [seed, cases] of seeded)
    console.log(`  seeded, ${seed}: ${share(cases.filter(({ isRight }) => isRight).length, cases.length)} right`);
}

/**
 * `repositories` are git directories. `commits` and `seeds` say how many of each to take from one, `labels` is a file
 * like commits-labels.txt, and `verbose` lists each mistake.
 */
export async function benchCommits(repositories, options = {}) {
  const { commits = 150, seeds = 30, labels = new URL('commits-labels.txt', import.meta.url), verbose } = options;
  const all = [];
  for (const directory of repositories) {
    const history = historyOf(directory, readLabels(labels));
    const results = [
      ...(await judgeCommits(history, { commits, verbose })),
      ...(await judgeSeeds(history, { seeds, verbose })),
    ];
    report(history.name, results);
    all.push(...results);
  }
  if (repositories.length > 1) report('In all', all);
}
