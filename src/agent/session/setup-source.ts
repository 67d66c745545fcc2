import { Instructions } from '../../extensions/instructions.ts';
import type { Source } from '../../extensions/loading.ts';
import { Problem } from '../../protocol/problem.ts';
import { pathRule } from '../../safety/policy/rules.ts';
import type { Workdir } from './workdir.ts';

/**
 * Says where to read the user's set-up, once. `project` is the project's own folder even for a session in a worktree,
 * since that is the copy which the user has trusted.
 */
export function sourceOf({ home, permissions }: Workdir, project: string): Source {
  let trusted: boolean | undefined;
  return { root: project, home, trusted: () => (trusted ??= permissions.trustState().trusted) };
}

export function instructionsOf(workdir: Workdir): Instructions {
  const readable = (file: string) => {
    try {
      return !pathRule(workdir.permissions.rules(workdir.userSettings()).deny, ['read'], workdir.root, file);
    } catch (error) {
      // No turn runs while the rules cannot be read, but Extensions must still open to say why.
      if (error instanceof Problem) return false;
      throw error;
    }
  };
  return new Instructions(sourceOf(workdir, workdir.root), readable);
}
