import { Instructions } from '../extensions/instructions.ts';
import type { Source } from '../extensions/loading.ts';
import { pathRule } from '../safety/rules.ts';
import type { Workbench } from './workbench.ts';

/**
 * For one reading of a set-up. `project` is the project's own folder even for a session in a worktree, since that
 * is the copy which the user has trusted.
 */
export function sourceOf({ home, permissions }: Workbench, project: string): Source {
  let trusted: boolean | undefined;
  return { root: project, home, trusted: () => (trusted ??= permissions.trustState().trusted) };
}

export function instructionsOf(bench: Workbench): Instructions {
  const readable = (file: string) =>
    !pathRule(bench.permissions.rules(bench.userSettings()).deny, ['read'], bench.root, file);
  return new Instructions(sourceOf(bench, bench.root), readable);
}
