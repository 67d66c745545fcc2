// The sentence for a call about which the model said nothing.

import { oneLine, quoted, series, shortPath, some } from '../../protocol/text/wording.ts';
import type { ToolName } from '../../protocol/tools.ts';
import { describeCommandLine } from './command-line.ts';

type Args = Record<string, unknown>;

const longest = 240;

const text = (value: unknown): string => (typeof value === 'string' ? value : '');
const file = (args: Args): string => shortPath(text(args.path)) || 'a file';
const within = (place: unknown): string => (/^[\s./]*$/.test(text(place)) ? '' : ` in ${shortPath(text(place))}`);
const about = (lead: string, value: unknown): string =>
  text(value).trim() ? `${lead}: ${oneLine(text(value), 100)}` : lead;
const count = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isInteger(value) && value > 0 ? value : undefined;

function read(args: Args): string {
  const first = count(args.offset) ?? 1;
  const lines = count(args.limit);
  const unit = /\.pdf$/i.test(text(args.path)) ? 'page' : 'line';
  if (lines === 1 && unit === 'page') return `reading page ${first} of ${file(args)}`;
  if (lines) return `reading ${unit}s ${first}–${first + lines - 1} of ${file(args)}`;
  return first > 1 ? `reading ${file(args)} from ${unit} ${first}` : `reading ${file(args)}`;
}

function edit(args: Args): string {
  if (args.replace_all === true) return `replacing every ${quoted(text(args.old_string))} in ${file(args)}`;
  return args.new_string === '' ? `removing text from ${file(args)}` : `editing ${file(args)}`;
}

function patch(args: Args): string {
  const headers = [...text(args.patch).matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm)];
  const verbs = { 'Delete File': 'deleting', 'Add File': 'creating', 'Update File': 'editing', 'Move to': 'moving to' };
  const clauses = Object.entries(verbs).flatMap(([kind, verb]) => {
    const files = headers.flatMap(([, header, path = '']) => (header === kind ? [path] : []));
    return files.length > 0 ? [`${verb} ${some(files, 'a file')}`] : [];
  });
  return series(clauses) || 'applying a patch';
}

function grep(args: Args): string {
  const files = text(args.glob) ? ` ${oneLine(text(args.glob), 40)} files` : '';
  return text(args.pattern) ? `searching${files} for ${quoted(text(args.pattern))}${within(args.path)}` : 'searching';
}

function shellInput(args: Args): string {
  const typed = text(args.text);
  if (!typed) return 'checking on a running command';
  if (typed.includes('\x03')) return 'interrupting a running command';
  return typed.trim() ? `typing ${quoted(typed)} into a running command` : 'pressing a key in a running command';
}

function todo(args: Args): string {
  const active = Array.isArray(args.todos) ? args.todos.find((item) => item?.status === 'active') : undefined;
  return about('updating the to-do list', active?.text);
}

function webPage(args: Args): string {
  const url = URL.parse(text(args.url));
  return url?.host ? oneLine(url.host + url.pathname.replace(/\/$/, '') + url.search, 100) : 'a web page';
}

function browser(args: Args): string {
  const [typed, key, width] = [text(args.text), text(args.key), count(args.width)];
  const byAction = {
    open: `opening ${webPage(args)} in the browser`,
    read: 'reading the page',
    click: 'clicking in the page',
    type: typed ? `typing ${quoted(typed)} into the page` : `pressing ${oneLine(key, 30) || 'a key'} in the page`,
    select: `choosing ${typed ? quoted(typed) : 'an option'} in the page`,
    scroll: 'scrolling the page',
    back: 'going back a page',
    resize: width ? `making the page ${width} pixels wide` : 'resizing the page',
    screenshot: 'taking a screenshot of the page',
  };
  return new Map(Object.entries(byAction)).get(text(args.action)) ?? 'using the browser';
}

const phrases = new Map<string, (args: Args) => string>(
  Object.entries({
    read,
    edit,
    grep,
    todo,
    browser,
    apply_patch: patch,
    shell_input: shellInput,
    web_fetch: (args: Args) => `fetching ${webPage(args)}`,
    web_search: (args: Args) => `searching the web${text(args.query) && ` for ${quoted(text(args.query))}`}`,
    write: (args: Args) => `${args.content === '' ? 'writing nothing to' : 'writing'} ${file(args)}`,
    glob: (args: Args) =>
      `finding files${text(args.pattern) && ` that match ${quoted(text(args.pattern))}`}${within(args.path)}`,
    shell: (args: Args) => describeCommandLine(text(args.command)) + within(args.directory),
    ask_user: (args: Args) => about('asking you', args.question),
    skill: (args: Args) => about('loading a skill', args.name),
    propose_plan: () => 'proposing a plan',
    agent: (args: Args) => about('starting a sub-agent', args.prompt),
    recall: (args: Args) =>
      about(`looking back through ${args.session ? 'earlier sessions' : 'this session'}`, args.query ?? args.pattern),
    search: (args: Args) => about(`looking through the code${within(args.path)}`, args.query),
    symbol: (args: Args) => `looking up ${text(args.name) ? quoted(text(args.name)) : 'a symbol'}${within(args.path)}`,
    remember: (args: Args) => about('proposing a memory', args.text),
    repo_map: (args: Args) => `mapping the code${within(args.path)}`,
  } satisfies Record<ToolName, unknown>),
);

function otherTool(tool: string): string {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  if (server && name) return `asking the ${oneLine(server, 40)} server to run ${oneLine(name, 60)}`;
  return `calling ${oneLine(tool, 60) || 'a tool that has no name'}`;
}

/** One short line, whatever the arguments hold. */
export function deriveNarration(tool: string, args: Args): string {
  const phrase = oneLine(phrases.get(tool)?.(args ?? {}) ?? otherTool(tool), longest);
  return phrase.charAt(0).toUpperCase() + phrase.slice(1);
}
