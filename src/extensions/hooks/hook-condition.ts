// A hook's `if`: one of Claude Code's permission rules, which says for which calls the hook runs.

import { plainHost } from '../../safety/policy/hosts.ts';
import { checkRule, commandRule, hostRule, pathRule } from '../../safety/policy/rules.ts';
import type { AnalysedPart } from '../../safety/shell/analyse.ts';
import { translate } from '../claude-rules.ts';
import type { Place } from '../places.ts';
import { covers, meantTool } from '../tool-names.ts';

export interface Condition {
  /** Absent when the condition cannot be parsed. */
  tool?: string;
  /** What the call must match, in Sightline's terms. Empty when the tool is enough, and absent when not understood. */
  rules?: string[];
}

/** A hook runs for a call that fits `partly`, but can only allow one that fits `wholly`. */
export type Fit = 'not' | 'partly' | 'wholly';

interface Subject {
  names: string[];
  input: Record<string, unknown>;
  root: string;
  piecesOf(command: string): Promise<AnalysedPart[]>;
}

export function conditionOf(written: string, place: Place, root: string): Condition {
  const [, tool, inside = ''] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(written) ?? [];
  if (!tool || /\)\s*(\|\|?|&&|,)\s*\w+\(/.test(written)) return {};
  const meant = meantTool(tool) ?? tool;
  if (meant.toLowerCase() !== tool.toLowerCase()) return { tool: meant };
  if (['', '*'].includes(inside.trim())) return { tool, rules: [] };
  const rules = translate(written, 'deny', place, root);
  return { tool, rules: rules.length > 0 && !tool.startsWith('mcp__') && !rules.some(checkRule) ? rules : undefined };
}

/** As with allow rules, `Bash(npm test *)` covers `npm test && rm -r src` only partly. */
function fitOfCommand(rules: string[], pieces: AnalysedPart[]): Fit {
  const names = (spellings: string[][]) => commandRule(rules, ['shell'], spellings) !== undefined;
  if (!pieces.some(({ spellings, unclear }) => unclear || names(spellings))) return 'not';
  const covered = ({ words, unclear, readOnly, implied }: AnalysedPart) =>
    !unclear && (readOnly || implied || names([words]));
  return pieces.every(covered) ? 'wholly' : 'partly';
}

export async function fitOf({ tool, rules }: Condition, { names, input, root, piecesOf }: Subject): Promise<Fit> {
  // A rule for Edit covers every tool that changes a file.
  const tools = tool === 'Edit' ? [tool, 'Write'] : tool ? [tool] : ['*'];
  if (!tools.some((one) => names.some((name) => covers(one, name)))) return 'not';
  if (!rules) return 'partly';
  if (rules.length === 0) return 'wholly';
  const { command, file_path: file, url } = input;
  if (typeof file === 'string') return pathRule(rules, ['read', 'edit'], root, file) ? 'wholly' : 'not';
  if (tool === 'Bash') return typeof command === 'string' ? fitOfCommand(rules, await piecesOf(command)) : 'not';
  const host = URL.parse(String(url))?.hostname;
  if (!host) return 'partly';
  return hostRule(rules, { host: plainHost(host), private: false }) ? 'wholly' : 'not';
}
