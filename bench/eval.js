// Gives a real model a dozen small tasks with hidden checks. docs/dialects.md describes the options and the figures.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { Engine } from '../src/engine/engine.ts';
import { newSessionConfig } from '../src/features/sessions/session-config.ts';
import { loadDialects, routeDialect } from '../src/models/dialects/dialects.ts';
import { Keys } from '../src/models/keys.ts';
import { sightlineHome } from '../src/platform/app-paths.ts';
import { parseFlags, parseLaunchOptions } from '../src/platform/launch-options.ts';
import { providerOf } from '../src/protocol/events/models.ts';
import { Problem } from '../src/protocol/problem.ts';
import { UserSettings } from '../src/settings/user-settings.ts';
import { scratchFolder } from '../test/support/scratch.js';
import { attempt } from './eval/attempt.js';
import { figuresOf, table } from './eval/report.js';
import { tasks } from './eval/tasks.js';

const passedOn = ['model', 'base-url', 'context-window', 'effort'];
/** These say nothing of the model's skill, and every other task would end the same way. */
const setupProblem = /^model\.(key|unknown|unreachable|quota|provider|address|runtime|load)$/;

function readOptions() {
  const { values } = parseFlags(process.argv.slice(2), {
    ...Object.fromEntries([...passedOn, 'steps', 'seconds', 'out'].map((name) => [name, { type: 'string' }])),
    dialect: { type: 'string', multiple: true },
    task: { type: 'string', multiple: true },
  });
  const count = z.coerce.number().int().positive();
  const task = z.array(z.enum(tasks.map(({ name }) => name))).optional();
  const own = z.object({ steps: count.default(12), seconds: count.default(300), task }).safeParse(values);
  if (!own.success) throw new Problem('usage', z.prettifyError(own.error));
  const args = passedOn.flatMap((name) => (values[name] ? [`--${name}`, values[name]] : []));
  return { ...values, ...own.data, launch: parseLaunchOptions(args, process.env.INIT_CWD ?? process.cwd()).options };
}

/** The user's addresses and dialects, with none of their sessions, rules or instructions. */
function throwawayHome(home, { providers, local, stallSeconds }, steps) {
  const settings = JSON.stringify({ providers, local, stallSeconds, budget: { steps } });
  const throwaway = scratchFolder({ 'settings.json': settings }, 'data');
  const dialects = path.join(home, 'dialects');
  if (fs.existsSync(dialects)) fs.cpSync(dialects, path.join(throwaway, 'dialects'), { recursive: true });
  return throwaway;
}

async function evaluate({ launch, dialect: chosen = [undefined], task: only, steps, seconds, out }) {
  const home = sightlineHome();
  const [settings, keys] = [new UserSettings(home).read(), new Keys(home)];
  const config = await newSessionConfig(settings, keys, launch);
  if (!config.model) throw new Problem('usage', 'No model is chosen. Pass --model PROVIDER/ID.');
  const { dialects } = loadDialects({ home, trusted: false });
  const names = chosen.map((name) => routeDialect(dialects, config.model.name, name).dialect.name);

  const throwaway = throwawayHome(home, settings, steps);
  const provider = providerOf(config.model.name);
  const key = (await keys.get(provider))?.key;
  fs.writeFileSync(path.join(throwaway, 'keys.json'), JSON.stringify({ [provider]: key }), { mode: 0o600 });
  const folder = out ?? fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-eval-'));
  fs.mkdirSync(folder, { recursive: true });

  const engine = new Engine(throwaway);
  const columns = [];
  try {
    for (const dialect of names) {
      const attempts = [];
      for (const task of tasks.filter(({ name }) => only?.includes(name) ?? true)) {
        const result = await attempt(engine, task, { config: { ...config, dialect }, seconds });
        if (setupProblem.test(result.ending)) throw new Problem(result.ending, result.problem.message);
        const lines = result.events.map((event) => `${JSON.stringify(event)}\n`);
        fs.writeFileSync(path.join(folder, `${dialect}.${task.name}.jsonl`), lines.join(''));
        console.error(
          `${result.passed ? 'pass' : 'FAIL'}  ${dialect}  ${task.name}  (${result.ending}, ${Math.round(result.ms / 1000)} s)`,
        );
        attempts.push(result);
      }
      columns.push([dialect, figuresOf(attempts)]);
    }
  } finally {
    await engine.close();
  }
  const hardware = `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${Math.round(os.totalmem() / 2 ** 30)} GB`;
  console.log(`${config.model.name} on ${hardware}\n\n${table(columns)}\n\nTranscripts: ${folder}`);
}

// An ordinary exit removes the throwaway folders, one of which holds the key.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
try {
  await evaluate(readOptions());
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  console.error(error.message);
  process.exitCode = error.code === 'usage' ? 2 : 1;
}
