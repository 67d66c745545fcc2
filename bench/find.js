// How often search puts a file that a commit changed in its top five, given the commit's message:
// node scripts/bench.js find [--data FOLDER] [--model FOLDER] [--tuning] REPOSITORY…
// The model and its runtime are downloaded into the data folder, which is kept if it is named.
// With another model the repo map is left out, since it takes the longest and uses none.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { embedderOf, folderSpec } from '../src/models/embeddings/choice.ts';
import { downloadEmbeddings } from '../src/models/embeddings/download.ts';
import { scratchFolder } from '../test/support/scratch.js';
import { git, questionsOf } from './find/commits.js';
import { printTable, sharesNoWordWithPath } from './find/report.js';
import { openSearches } from './find/searches.js';

const options = { data: { type: 'string' }, model: { type: 'string' }, tuning: { type: 'boolean', default: false } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.length === 0) {
  console.error('Name the folders of one or more git repositories, each with its history.');
  process.exit(2);
}

const repositories = positionals.map((folder) => ({ folder: path.resolve(folder), ...questionsOf(folder) }));
if (values.data) fs.mkdirSync(values.data, { recursive: true });
const data = fs.realpathSync(values.data ?? scratchFolder());
await downloadEmbeddings(data, values.model ? 'folder' : 'default', {
  signal: new AbortController().signal,
  onProgress() {},
});
const model = values.model ? folderSpec(data, { folder: path.resolve(values.model) }) : await embedderOf(data);

const plainQuestions = fs
  .readFileSync(new URL('find/plain-questions.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => /^\w/.test(line))
  .map((line) => line.split(' | '))
  .map(([query, files]) => ({ query, files: files.split(' '), plain: true }));

const results = [];
for (const { folder, snapshot, questions } of repositories) {
  const root = path.join(data, 'trees', snapshot);
  if (!fs.existsSync(root)) git(data, 'clone', '--quiet', '--no-checkout', folder, root);
  git(root, 'checkout', '--quiet', '--force', '--detach', snapshot);
  const started = performance.now();
  // An index holds one model's vectors, so each model gets its own.
  const home = path.join(data, 'indexes', model.id);
  const { searches, status, close } = await openSearches(root, home, model, { withMap: !values.model });
  console.log(
    `${folder}: the tree at ${snapshot.slice(0, 9)}, and commits up to ${git(folder, 'rev-parse', '--short=9', 'HEAD')}.`,
    `${status.files} files and ${status.chunks} chunks were ready in ${Math.round((performance.now() - started) / 1000)} s.`,
  );
  const asked = [
    ...questions.filter(({ heldOut }) => heldOut !== values.tuning),
    ...plainQuestions.filter(({ files }) => files.every((file) => fs.existsSync(path.join(root, file)))),
  ];
  for (const question of asked) {
    const places = {};
    for (const [name, search] of Object.entries(searches))
      places[name] = [...new Set(await search(question.query))].findIndex((file) => question.files.includes(file));
    results.push({ ...question, folder, places });
  }
  await close();
}

const commits = results.filter(({ plain }) => !plain);
console.log(`\n${model.label}, on the ${values.tuning ? 'tuning' : 'held-out'} commits`);
printTable([
  ...Object.entries(Object.groupBy(commits, ({ folder }) => folder)).map((group) => [...group, 5]),
  ['All', commits, 5],
  ['All, first file only', commits, 1],
  ['No word of the path', commits.filter(sharesNoWordWithPath), 5],
  ['Plain questions', results.filter(({ plain }) => plain), 5],
]);
fs.writeFileSync(path.join(data, `results-${model.id}.json`), JSON.stringify(results, null, 1));
