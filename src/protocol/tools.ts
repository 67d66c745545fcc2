// The one table of Sightline's own tools, for narration, call repair, hooks, imports, editors, statistics and the window.

interface ToolFacts {
  /** These are the Agent Client Protocol's kinds. */
  kind: 'read' | 'edit' | 'search' | 'execute' | 'fetch' | 'think' | 'switch_mode' | 'other';
  /** What the transcript calls it, and what the window says while it runs. */
  label: string;
  verb?: string;
  /** The arguments that its sentence is made from. The first is its subject, unless the tool works out its own. */
  args?: string[];
  /** Its names in other agents' hooks and sub-agent files. Claude Code's comes first. */
  names?: string[];
  /** The names, between spaces, by which models that were trained on other agents call it. */
  aliases?: string;
}

// biome-ignore format: A tool takes two lines, and reads as a row.
const table = {
  read: { kind: 'read', label: 'Read', verb: 'Reading', args: ['path', 'offset', 'limit'],
    names: ['Read', 'NotebookRead', 'ReadFile'], aliases: 'read_file view view_file open_file cat' },
  edit: { kind: 'edit', label: 'Edit', verb: 'Editing', args: ['path', 'old_string', 'new_string'],
    names: ['Edit', 'MultiEdit', 'StrReplaceFile'],
    aliases: 'edit_file str_replace str_replace_file search_replace replace replace_string_in_file' },
  write: { kind: 'edit', label: 'Write', verb: 'Writing', args: ['path', 'content'],
    names: ['Write', 'WriteFile'], aliases: 'write_file write_to_file create_file' },
  apply_patch: { kind: 'edit', label: 'Patch', verb: 'Patching', args: ['patch'],
    names: ['Edit', 'MultiEdit', 'Write', 'patch', 'StrReplaceFile', 'WriteFile'], aliases: 'patch' },
  grep: { kind: 'search', label: 'Search', verb: 'Searching for', args: ['pattern', 'path', 'glob'],
    names: ['Grep'], aliases: 'search grep_search grep_files search_file_content ripgrep rg' },
  search: { kind: 'search', label: 'Locate', verb: 'Looking for', args: ['query', 'path'], names: ['Grep', 'grep', 'SemanticSearch'],
    aliases: 'codebase_search semantic_search search_codebase code_search codebase_retrieval' },
  glob: { kind: 'search', label: 'Find', verb: 'Finding', args: ['pattern', 'path'],
    names: ['Glob', 'LS', 'list'], aliases: 'find_files file_search glob_file_search' },
  shell: { kind: 'execute', label: 'Shell', verb: 'Running', args: ['command', 'directory'], names: ['Bash'],
    aliases: `bash sh exec exec_command execute_bash execute_command run_command run_shell_command run_terminal_cmd
      run_terminal_command run_in_terminal shell_command local_shell container.exec terminal` },
  shell_input: { kind: 'execute', label: 'Input', verb: 'Attending to', args: ['id', 'text'],
    names: ['BashOutput', 'KillShell', 'Bash', 'shell'], aliases: 'write_stdin bash_output' },
  web_fetch: { kind: 'fetch', label: 'Fetch', verb: 'Fetching', args: ['url'],
    names: ['WebFetch', 'FetchURL'], aliases: 'fetch fetch_url read_url' },
  web_search: { kind: 'fetch', label: 'Web', verb: 'Searching the web for', args: ['query'],
    names: ['WebSearch', 'SearchWeb'], aliases: 'search_web google_web_search google_search internet_search' },
  browser: { kind: 'fetch', label: 'Browser', verb: 'Using the browser to', args: ['action', 'url', 'ref', 'text', 'key', 'width'],
    names: ['Browser'], aliases: 'browser_action use_browser web_browser' },
  todo: { kind: 'think', label: 'To-do', args: ['todos'],
    names: ['TodoWrite', 'TaskCreate', 'TaskUpdate'], aliases: 'todos todo_write write_todos set_todo_list update_plan' },
  ask_user: { kind: 'other', label: 'Ask', args: ['question'],
    names: ['AskUserQuestion'], aliases: 'ask_user_question ask_followup_question question' },
  propose_plan: { kind: 'switch_mode', label: 'Plan', args: ['plan'], names: ['ExitPlanMode'], aliases: 'exit_plan_mode' },
  agent: { kind: 'think', label: 'Agent', verb: 'Delegating', args: ['prompt'],
    names: ['Agent', 'Task'], aliases: 'task subagent spawn_agent' },
  skill: { kind: 'other', label: 'Skill', names: ['Skill'] },
  recall: { kind: 'search', label: 'Recall', verb: 'Recalling' },
  symbol: { kind: 'search', label: 'Symbol', verb: 'Looking up', args: ['name', 'path', 'line'],
    names: ['LSP'], aliases: 'find_symbol find_references find_definition go_to_definition' },
  remember: { kind: 'other', label: 'Remember', args: ['text'], aliases: 'save_memory create_memory' },
  repo_map: { kind: 'search', label: 'Map', verb: 'Mapping' },
} satisfies Record<string, ToolFacts>;

export type ToolName = keyof typeof table;

/** One call of it may change several files, so hooks, dialects and imports treat it apart. */
export const patchTool = 'apply_patch' satisfies ToolName;

const tools = new Map<string, ToolFacts>(Object.entries(table));

/** Any other name, such as an MCP tool's, is of the kind `other`. */
export const toolFacts = (name: string): ToolFacts =>
  tools.get(name) ?? { kind: 'other', label: name.replace(/^mcp__(.+?)__/, '$1 · ') };

export const toolsWith = (fact: keyof ToolFacts): string[] => [...tools.keys()].filter((name) => toolFacts(name)[fact]);

export const isEditTool = (name: string): boolean => toolFacts(name).kind === 'edit';
export const isShellTool = (name: string): boolean => toolFacts(name).kind === 'execute';
