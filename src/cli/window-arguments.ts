import { parseLaunchOptions, withoutRuntimeSwitches } from '../platform/launch-options.ts';
import { projectRoot } from '../platform/paths.ts';
import { Problem } from '../protocol/problem.ts';

export const hasDisplay = (): boolean =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Reports a mistake in the terminal where it was typed, before any window opens. */
export function checkWindowArguments(args: string[]): void {
  const { options, positionals } = parseLaunchOptions(withoutRuntimeSwitches(args), process.cwd());
  if (positionals.length > 1) {
    throw new Problem('usage', 'Give one folder. To send a prompt with no window, use `sightline run PROMPT`.');
  }
  const folder = options.project ?? positionals[0];
  if (folder) projectRoot(folder);
  if (!hasDisplay()) {
    throw new Problem('display.none', 'There is no display for a window. Use `sightline run PROMPT` here.');
  }
}
