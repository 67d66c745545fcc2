// What a launch of the app asks for.
import path from 'node:path';
import { type LaunchOptions, parseLaunchOptions } from '../engine/launch-options.ts';
import { Problem } from '../protocol/problem.ts';

/** A command line as the running app receives it from a later launch. */
export interface CommandLine {
  args: string[];
  cwd: string;
}

/** Chromium's and Node's own switches, which share the command line with ours. */
const runtimeSwitch =
  /^(--(no-sandbox|no-zygote|headless|lang|js-flags|password-store|user-data-dir|proxy-[\w-]+|log-[\w-]+|inspect[\w-]*|(disable|enable|force|ozone|remote-debugging|use)-[\w-]+)(=|$)|-psn_)/;

export function thisCommandLine(): CommandLine {
  const args = process.argv.slice(1).filter((arg) => !runtimeSwitch.test(arg));
  // `electron .` names the app first; a packaged app does not.
  return { args: process.defaultApp ? args.slice(1) : args, cwd: process.cwd() };
}

export function readCommandLine({ args, cwd }: CommandLine): { folder?: string; options: LaunchOptions } {
  const { options, positionals } = parseLaunchOptions(args, cwd);
  const [folder, extra] = positionals;
  if (extra) throw new Problem('usage', `Give one folder, not both ${folder} and ${extra}. Quote a path with spaces.`);
  return { folder: folder === undefined ? options.project : path.resolve(cwd, folder), options };
}
