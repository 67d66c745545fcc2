import path from 'node:path';
import { ofKind } from '../safety/rules.ts';

/**
 * A relative path in a rule starts at the session's folder. For a session in a worktree, this adds each such rule
 * again as it stands in the project's own folder, which the session can reach too.
 */
export function alsoInProject(rules: string[], root: string, project: string): string[] {
  if (root === project) return rules;
  const folder = project.replaceAll(path.sep, '/').replace(/[*?{}\\]/g, '\\$&');
  const there = ofKind(rules, 'read', 'edit')
    .filter(({ pattern }) => !path.isAbsolute(pattern) && !/^~(\/|$)/.test(pattern))
    .map(({ kind, pattern }) => {
      // A lone name with a wildcard, such as *.sql, holds at any depth.
      const anyDepth = /^[^/]*\/?$/.test(pattern) && /[^*/]/.test(pattern) && /(?<!\\)[*?{]/.test(pattern);
      return `${kind}(${folder}/${anyDepth ? '**/' : ''}${pattern})`;
    });
  return [...rules, ...there];
}
