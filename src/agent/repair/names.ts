import { toolFacts, toolsWith } from '../../protocol/tools.ts';
// What other agents call our tools and their arguments. Models trained on those agents use their names here.

/** Letter case and separators never tell two names apart. */
export const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

type Aliases = Record<string, string>;

const toolAliases: Aliases = Object.fromEntries(
  toolsWith('aliases').map((name) => [name, toolFacts(name).aliases ?? '']),
);

const argumentAliases: Aliases = {
  path: 'file_path file filename absolute_path target_file dir_path directory dir',
  directory: 'workdir cwd working_directory working_dir work_dir dir dir_path',
  ignore_case: '-i case_insensitive insensitive',
  old_string: 'old_str old_text old search',
  new_string: 'new_str new_text new replace replacement',
  content: 'contents file_text file_content text',
  patch: 'input patch_text diff',
  pattern: 'regex query glob_pattern',
  glob: 'include include_pattern file_pattern',
  offset: 'start_line line_offset',
  limit: 'n_lines num_lines max_lines',
  command: 'cmd script',
  id: 'session_id shell_id bash_id terminal_id',
  text: 'chars input content step title',
  todos: 'items plan tasks',
  choices: 'options',
  url: 'uri link',
  name: 'skill',
  arguments: 'args',
  kind: 'subagent_type agent_type',
};

/** The one known name that `written` can mean. */
function meaning(written: string, known: string[], aliases: Aliases): string | undefined {
  if (known.includes(written)) return written;
  const folded = fold(written);
  const respelt = known.filter((name) => fold(name) === folded);
  const renamed = Object.entries(aliases)
    .filter(([name, others]) => known.includes(name) && others.split(/\s+/).map(fold).includes(folded))
    .map(([name]) => name);
  const candidates = respelt.length > 0 ? respelt : renamed;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** Also sees through what chat templates leak: `functions.read:0`, `default_api.read`, `read<|channel|>commentary`. */
export const toolMeant = (written: string, known: string[]): string | undefined =>
  meaning(written, known, toolAliases) ??
  meaning(written.trim().replace(/^(?:functions|default_api|tools?)[.:]|:\d+$|<\|.*$/g, ''), known, toolAliases);

export const argumentMeant = (written: string, known: string[]): string | undefined =>
  meaning(written, known, argumentAliases);

/** Arguments that only explain a call to the user, best first. */
export const intentNames = ['intent', 'description', 'explanation', 'justification', 'reason'];

const statusAliases: Aliases = { active: 'in_progress doing', done: 'completed complete', pending: 'todo not_started' };

export const choiceMeant = (written: string, known: string[]): string | undefined =>
  meaning(written, known, statusAliases);
