// Sends garbled edits of real source files through the real tools. Usage: edits.js [--seed N] [--cases N] [--show]
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { fileSession } from '../test/tools/file-session.js';
import { hopeless, makeCase, newOf, oldOf, sloppy } from './edits/cases.js';
import { linesOf, sourcesByLanguage } from './edits/sources.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    cases: { type: 'string', default: '3150' },
    show: { type: 'boolean' },
  },
});
const [seed, total] = [Number(values.seed), Number(values.cases)];
if (!Number.isInteger(seed) || !(total > 0)) throw new Error('--seed and --cases take whole numbers.');

let [drawn, batch] = [[], 0];
function below(limit) {
  if (drawn.length === 0) drawn = fc.sample(fc.noBias(fc.nat()), { seed: seed * 10_007 + batch++, numRuns: 20_000 });
  return drawn.pop() % limit;
}
const pick = (list) => list[below(list.length)];

const sources = sourcesByLanguage();
function findCase(kind) {
  for (;;) {
    const { language, files } = pick(sources);
    const source = pick(files);
    const lines = linesOf(source);
    for (let tries = 0; lines && tries < 20; tries++) {
      const tool = pick(['edit', 'apply_patch']);
      const found = makeCase(lines, kind, tool, below);
      if (found) return { ...found, tool, language, source };
    }
  }
}

function argumentsOf({ tool, rows, wrap = (text) => text }, file) {
  if (tool === 'apply_patch') {
    const body = rows.map(({ sign, text }) => `${sign}${text}\n`).join('');
    return { patch: `*** Begin Patch\n*** Update File: ${file}\n@@\n${body}*** End Patch` };
  }
  // Models quote lines with and without the last newline. Without it, removing every line would leave a blank one.
  const newline = newOf(rows).length === 0 || below(2) === 0;
  const text = (lines) => wrap(newline ? lines.map((line) => `${line}\n`).join('') : lines.join('\n'));
  return { path: file, old_string: text(oldOf(rows)), new_string: text(newOf(rows)) };
}

const session = fileSession();
const kinds = [...Object.keys(sloppy), ...Object.keys(hopeless)];
const results = [];
for (let i = 0; i < total; i++) {
  const kind = kinds[i % kinds.length];
  const trial = findCase(kind);
  const file = `sample${path.extname(trial.source)}`;
  fs.writeFileSync(session.at(file), trial.before);
  await session.call('read', { path: file, limit: 1 });
  const args = argumentsOf(trial, file);
  const { status, output, outcome } = await session.call(trial.tool, args);
  const holds = (text) => text !== undefined && session.bytes(file).equals(Buffer.from(text));
  const verdict =
    status === 'ok' ? (holds(trial.expected) ? 'landed' : 'wrong') : holds(trial.before) ? 'refused' : 'wrong';
  results.push({ kind, verdict, language: trial.language, tool: trial.tool });
  if (verdict === 'wrong' || (values.show && verdict === 'refused' && kind in sloppy)) {
    console.error(`\n${verdict} (${outcome}): ${kind}, ${trial.source}\n${JSON.stringify(args)}\n${output}`);
  }
}

const count = (some, verdict) => some.filter((result) => result.verdict === verdict).length;
function table(title, some, key) {
  console.log(`\n| ${title} | Cases | Landed | Refused | Wrong |\n|---|--:|--:|--:|--:|`);
  for (const [name, group] of [...Map.groupBy(some, (result) => result[key]), ['All', some]]) {
    console.log(
      `| ${[name, group.length, ...['landed', 'refused', 'wrong'].map((verdict) => count(group, verdict))].join(' | ')} |`,
    );
  }
}
const garbled = results.filter(({ kind }) => kind in sloppy && kind !== 'none');
table(
  'Clean',
  results.filter(({ kind }) => kind === 'none'),
  'tool',
);
table('Garbling', garbled, 'kind');
table('Language', garbled, 'language');
table('Tool', garbled, 'tool');
table(
  'Must be refused',
  results.filter(({ kind }) => kind in hopeless),
  'kind',
);
const [share, wrong] = [count(garbled, 'landed') / garbled.length, count(results, 'wrong')];
console.log(
  `\nSeed ${seed}: ${(share * 100).toFixed(2)}% of ${garbled.length} garbled edits landed exactly; ${wrong} of ${total} cases wrote wrongly.`,
);
process.exitCode = share >= 0.98 && wrong === 0 ? 0 : 1;
