// Times searches in a large project, and how soon a saved file is found:
// node scripts/bench.js find speed [--data FOLDER] [--files COUNT]
// The files are real code from node_modules. The model is downloaded into the data folder, which is kept if it is named.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { CodeIndex } from '../../src/code-index/code-index.ts';
import { indexFileOf } from '../../src/code-index/index-file.ts';
import { IndexProcess } from '../../src/code-index/index-process.ts';
import { Store } from '../../src/code-index/store.ts';
import { packed } from '../../src/code-index/vectors.ts';
import { embedderOf } from '../../src/models/embeddings/choice.ts';
import { downloadEmbeddings } from '../../src/models/embeddings/download.ts';
import { toUnitLength } from '../../src/models/embeddings/embedder.ts';
import { openEmbedder } from '../../src/models/embeddings/open.ts';
import { git, scratchFolder, writeFiles } from '../../test/support/scratch.js';

const options = { data: { type: 'string' }, files: { type: 'string', default: '10000' } };
const { values } = parseArgs({ options, allowPositionals: true });

const questions = [
  'where are failed requests retried',
  'how is the access token refreshed when it expires',
  'parse a date string with a time zone',
  'read the proxy settings from the environment',
  'draw an arrow between two nodes of a diagram',
  'check that the value matches the type of the schema',
  'close the connection after a timeout',
  'sign a request with the secret key',
  'split a stream into lines',
  'move focus to the next item in the menu',
  'return an error if the file name is not a string',
  'Fix a crash when the config file has a default export that is a function',
  'cache',
  'createHash',
  'AbortController',
];

/** Files of 4 to 16 KB, which have about ten chunks each. */
function copySources(root, count) {
  const wanted = [];
  for (const name of fs.readdirSync('node_modules', { recursive: true }).sort()) {
    if (!/\.([cm]?[jt]s|md|py|h|cc)$/.test(name) || /\.min\.|^\./.test(name)) continue;
    const stats = fs.statSync(path.join('node_modules', name));
    if (stats.isFile() && stats.size > 4000 && stats.size < 16_000) wanted.push(name);
  }
  const copies = [];
  for (let number = 0; copies.length < count; number++) {
    const name = wanted[number % wanted.length];
    const text = fs.readFileSync(path.join('node_modules', name), 'utf8');
    if (text.length > 100 * text.split('\n').length) continue;
    copies.push(`part${Math.floor(number / wanted.length)}/${name.replaceAll('node_modules', 'in')}`);
    writeFiles(root, { [copies.at(-1)]: text });
  }
  return copies;
}

/** Embedding them all would take a quarter of an hour, and a scan costs the same whatever the vectors hold. */
async function addStandInVectors(place, spec) {
  const embedder = await openEmbedder(spec);
  const store = new Store(indexFileOf(place.home, place.project));
  const random = () =>
    packed(toUnitLength(Float32Array.from({ length: embedder.dimensions }, () => Math.random() - 0.5)));
  const chunks = store.versions(store.openCheckout(place.root)).flatMap(([version]) => store.chunks(version));
  store.addVectors(
    embedder,
    chunks.map(({ passage }) => ({ passage, ...random() })),
  );
  store.close();
  await embedder.close();
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function report(label, times) {
  const at = (share) => Math.round(times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))]);
  console.log(`${label}: ${times.length > 1 ? `median ${at(0.5)} ms, 95% ${at(0.95)} ms, most ${at(1)}` : at(0)} ms`);
}

if (values.data) fs.mkdirSync(values.data, { recursive: true });
const data = fs.realpathSync(values.data ?? scratchFolder());
await downloadEmbeddings(data, 'default', { signal: new AbortController().signal, onProgress() {} });
const spec = await embedderOf(data);

const root = scratchFolder();
const names = copySources(root, Number(values.files));
git(root, 'init', '-q');
const place = { root, project: root, home: scratchFolder() };
const worker = new IndexProcess();
let embedder;
const index = new CodeIndex(place, worker, { deny: () => [], secretValues: () => [], embedder: async () => embedder });

async function timeSearches(label, by) {
  const times = [];
  for (const question of [...questions, ...questions]) {
    let found;
    times.push(await timed(async () => (found = await index.search(question))));
    if (found.by !== by || found.hits.length === 0) throw new Error(`"${question}" gave ${JSON.stringify(found)}`);
    await sleep(50);
  }
  report(label, times);
}

/** From the write until a search gives the new text, with its vector made. Nothing tells the index of the write. */
async function timeSaves(label, nameOf, isDone) {
  const times = [];
  for (const animal of ['Quokka', 'Wombat', 'Numbat', 'Dunnart', 'Bandicoot', 'Potoroo']) {
    const defined = `feed${animal}${label.length}`;
    const file = path.join(root, nameOf(animal));
    const save = async () => {
      fs.appendFileSync(file, `\nexport function ${defined}(bowl) {\n  bowl.fill();\n}\n`);
      for (;;) {
        const { hits, status } = await index.search(defined);
        if (hits.some(({ text }) => text.includes(defined)) && isDone(status)) return;
      }
    };
    times.push(await timed(save));
    await sleep(700);
  }
  report(label, times);
}

console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}, ${spec.label}`);
const first = await timed(() => index.search(questions[0]));
report('First answer, from the files indexed so far', [first]);
report('All words indexed', [first + (await timed(() => index.build()))]);
await timeSearches('Search by words', 'words');

await worker.end();
await addStandInVectors(place, spec);
embedder = spec;
const delay = monitorEventLoopDelay();
delay.enable();
report('First search after a restart', [await timed(() => index.search(questions[0]))]);
const { files, chunks } = await index.build();
const megabytes = Math.round(fs.statSync(indexFileOf(place.home, root)).size / 1e6);
console.log(`${files} files, ${chunks} chunks, ${megabytes} MB on disk.`);
console.log('Their vectors are random stand-ins. Queries and saved files are embedded by the model.');
await timeSearches('Search by words and meaning', 'meaning');

const isEmbedded = ({ chunks, embedded }) => embedded === chunks;
const [{ path: existing }] = (await index.search(questions[0])).hits;
await timeSaves('A changed file is found, and embedded', () => existing, isEmbedded);
await timeSaves('A new file is found, and embedded', (animal) => `${animal}.js`, isEmbedded);

// A copy has a new path, so all of it has to be embedded.
delay.disable();
for (const name of names.slice(0, 1000)) fs.cpSync(path.join(root, name), path.join(root, 'copy', name));
while ((await index.search(questions[0])).status.working !== 'meaning') await sleep(200);
await timeSearches('Search while the model embeds other files', 'meaning');
await timeSaves('A new file is found while the model embeds others', (animal) => `${animal}-too.js`, Boolean);
await worker.close();
console.log(`The engine’s thread was held for ${Math.round(delay.max / 1e6)} ms at most.`);
