// A command line as a flat list of simple commands. It is loose, and errs towards finding more commands than would run.
import { type ParseEntry, parse } from 'shell-quote';

export interface SimpleCommand {
  words: string[];
  /** Files that its output is redirected to. */
  writes: string[];
  piped: boolean;
  /** A number for each shell that it runs in, outermost first. A `cd` lasts only as long as its shell. */
  shells: number[];
}

const deepestShell = 20;
const hereDocument = /^([^\n]*?)(?<!<)<<-?[ \t]*(['"]?)(\w+)\2([^\n]*)\n(.*?)^[ \t]*\3$/gms;
/** Quoted text is matched so that it is passed over: `#` and a line break mean nothing inside it. */
const lexeme = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<=^|\s)#[^\n]*|(?<=^|\s)\d(?=[<>])|&(?=>)|[\n`#]/gs;
const substitution = /\$\(([^()]*)\)|`([^`]*)`/g;

/** A shell runs the body as commands, an interpreter as inline code, and to the rest it is data. */
function withoutHereDocument(before: string, after: string, body: string): string {
  if (/(?<![\w.])(?:ba|z)?sh\b/.test(before + after)) return `${before}${after}\n${body}`;
  const interpreted = /(?<![\w.])(?:python[\d.]*|node|ruby|perl|php|psql|mysql|sqlite3)\s/.test(before);
  return interpreted ? `${before} -c '${body.replaceAll("'", '"')}'${after}` : before + after;
}

/** Rewrites what shell-quote does not know: here-documents, line breaks, comments and backquotes. */
function flatten(line: string): string {
  const substituted: string[] = [];
  const flat = line
    .replace(hereDocument, (_, before, _quote, _end, after, body) => withoutHereDocument(before, after, body))
    .replace(lexeme, (text) => {
      if (text === '\n' || text === '`') return ' ; ';
      if (text === '#') return '\\#';
      if (text.startsWith('"')) substituted.push(...[...text.matchAll(substitution)].map(([, a, b]) => a ?? b ?? ''));
      return text === '\\\n' || /^[#\d&]/.test(text) ? '' : text;
    });
  return [flat, ...substituted.map(flatten)].join(' ; ');
}

function wordOf(entry: ParseEntry): string | undefined {
  if (typeof entry === 'string') return entry;
  return 'pattern' in entry ? entry.pattern : undefined;
}

/** Throws on a line that cannot be split. */
export function simpleCommands(line: string): SimpleCommand[] {
  let command: SimpleCommand = { words: [], writes: [], piped: false, shells: [0] };
  const commands = [command];
  let redirect = '';
  for (const entry of parse(flatten(line), (name) => `$${name}`)) {
    const word = wordOf(entry);
    const operator = typeof entry === 'object' && 'op' in entry ? entry.op : '';
    if (word !== undefined) {
      if (!redirect) command.words.push(word);
      else if (redirect.startsWith('>') && !/^(?:\d|-|\/dev\/(?:null|std\w+))$/.test(word)) command.writes.push(word);
      redirect = '';
    } else if (/^[<>]+&?$/.test(operator)) redirect = operator;
    else if (!(redirect === '>' && operator === '|')) {
      let { shells } = command;
      if (operator.endsWith('(')) shells = [...shells.slice(-deepestShell), commands.length];
      if (operator === ')' && shells.length > 1) shells = shells.slice(0, -1);
      command = { words: [], writes: [], piped: operator === '|' || operator === '|&', shells };
      commands.push(command);
      redirect = '';
    }
  }
  return commands.filter(({ words, writes }) => words.length + writes.length > 0);
}
