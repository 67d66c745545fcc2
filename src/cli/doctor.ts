import { Keys } from '../models/keys.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseLaunchOptions } from '../platform/launch-options.ts';
import { projectRoot, resolvePath } from '../platform/paths.ts';
import { describeProblem, Problem } from '../protocol/problem.ts';
import { checkKeys, checkModel, checkSettings } from './doctor/configuration.ts';
import { broken, type Finding } from './doctor/finding.ts';
import { checkGit, checkRuntime, checkSandbox, checkStorage, checkWindow } from './doctor/machine.ts';
import type { Launcher } from './launcher.ts';
import { plainText } from './plain-text.ts';

type Check = () => Finding | Promise<Finding>;

async function findingOf(check: Check): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    return broken(describeProblem(error).message);
  }
}

function line(name: string, { state, text }: Finding): string {
  const head = (state === 'broken' ? 'BROKEN' : state).padEnd(8) + name.padEnd(10);
  return head + text.replaceAll('\n', `\n${' '.repeat(head.length)}`);
}

/** `sightline doctor`: checks everything that a turn needs, and says how to mend what is broken. */
export async function doctor(args: string[], launcher: Launcher): Promise<number> {
  const { options, positionals } = parseLaunchOptions(args, process.cwd());
  if (positionals.length > 0) throw new Problem('usage', 'doctor takes only options, such as --project DIR.');
  const home = resolvePath(process.cwd(), sightlineHome());
  const configuration = { home, root: projectRoot(options.project ?? process.cwd()), keys: new Keys(home), options };
  const runtime = await launcher.runtime();
  const checks: Record<string, Check> = {
    Runtime: () => checkRuntime(runtime),
    Window: () => checkWindow(runtime),
    Storage: () => checkStorage(home),
    Git: checkGit,
    Sandbox: checkSandbox,
    Settings: () => checkSettings(configuration),
    Keys: () => checkKeys(configuration),
    Model: () => checkModel(configuration),
  };

  const findings = [];
  for (const [name, check] of Object.entries(checks)) {
    const finding = await findingOf(check);
    findings.push({ name, ...finding });
    if (!options.json) console.log(plainText(line(name, finding)));
  }
  if (options.json) console.log(plainText(JSON.stringify(findings, null, 2)));
  return findings.some(({ state }) => state === 'broken') ? 1 : 0;
}
