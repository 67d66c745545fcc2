// What other agents call our tools and their arguments. Models trained on those agents use their names here.
import { toolFacts, toolsWith } from '../../protocol/tools.ts';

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
  query: 'search_query information_request',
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

/** Arguments that only a search for exact text has. */
const grepArguments =
  `pattern regex is_regexp glob include include_pattern file_pattern context context_lines -A -B -C -i -n
  ignore_case case_sensitive case_insensitive output_mode multiline`
    .split(/\s+/)
    .map(fold);

/**
 * Also sees through what chat templates leak: `functions.read:0`, `default_api.read`, `read<|channel|>commentary`.
 * Some agents call grep `search`, so that name is read by the arguments that come with it.
 */
export function toolMeant(written: string, known: string[], args: () => Record<string, unknown>): string | undefined {
  const bare = written.trim().replace(/^(?:functions|default_api|tools?)[.:]|:\d+$|<\|.*$/g, '');
  const meant = meaning(written, known, toolAliases) ?? meaning(bare, known, toolAliases);
  if (fold(bare) !== 'search' || !known.includes('grep')) return meant;
  const isForGrep = Object.entries(args()).some(
    ([name, value]) => value !== null && grepArguments.includes(fold(name)),
  );
  return isForGrep ? 'grep' : meant;
}

export const argumentMeant = (written: string, known: string[]): string | undefined =>
  meaning(written, known, argumentAliases);

/** Arguments that only explain a call to the user, best first. */
export const intentNames = ['intent', 'description', 'explanation', 'justification', 'reason'];

const statusAliases: Aliases = { active: 'in_progress doing', done: 'completed complete', pending: 'todo not_started' };

export const choiceMeant = (written: string, known: string[]): string | undefined =>
  meaning(written, known, statusAliases);
