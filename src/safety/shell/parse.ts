// A command line as the list of what it will really run.
import os from 'node:os';
import type { Node, Parser, Tree } from 'web-tree-sitter';
import { loadGrammar } from '../../platform/grammars.ts';
import { resolvePath } from '../../platform/paths.ts';
import {
  assigned,
  canFollow,
  expander,
  forget,
  inDoubt,
  mayChange,
  reachOf,
  startsWithList,
  type Values,
} from './variables.ts';
import { type Expand, operands, type Part, plainWord, type Span, texts, type Word, wordsOf } from './words.ts';
import { programName, unwrap } from './wrappers.ts';

/** What a part takes over from the text around it. */
interface Scope extends Pick<Part, 'variables' | 'wrappers' | 'fedBy' | 'implied'> {
  /** Shared by commands that run in one shell, so that a `cd` reaches those after it. */
  shell: { folder: string | undefined; previous?: string; pushed?: (string | undefined)[] };
  /** Shared with subshells, but not with a shell that is started as a program. */
  values: Values;
  locate(node: Node): Span;
  depth: number;
}

export interface Start {
  folder: string;
  tmpdir?: string;
  /** Where `mktemp` works, or undefined when its results are to count as unknown. */
  temp?: string;
}

const deepest = 400;
/** Doubt about one variable can raise doubt about the next. After this many rounds none is followed. */
const mostRounds = 3;
const mostRepeats = 12;
const mostPartsToRepeat = 300;
const redirects = ['file_redirect', 'heredoc_redirect', 'herestring_redirect'];

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const [{ Parser }, bash] = await Promise.all([import('web-tree-sitter'), loadGrammar('bash')]);
  return new Parser().setLanguage(bash);
}

export function bashParser(): Promise<Parser> {
  loading ??= loadParser();
  return loading;
}

const field = (node: Node, name: string) => node.childrenForFieldName(name);
const hidesCommand = (text: string) => /`|\$\(/.test(text.replace(/\\./gs, ''));
const isQuoted = (heredoc: Node | null) =>
  /['"\\]/.test(heredoc?.children.find((child) => child.type === 'heredoc_start')?.text ?? '');

/** Where a command's line ends although the grammar goes on to read the next line as more arguments. */
function missedLineEnds(command: Node): number[] {
  const { text, startIndex } = command;
  if (!text.includes('\n')) return [];
  const written = command.children.filter(({ type }) => type !== 'comment');
  return written.slice(0, -1).flatMap(({ endIndex }, at) => {
    const gap = text.slice(endIndex - startIndex, (written[at + 1]?.startIndex ?? 0) - startIndex);
    return /#|(?<!\\)\n/.test(gap) ? endIndex : [];
  });
}

/** The grammar can miss the line break after a pipeline of three stages. A semicolon in its place keeps every offset. */
export function parseScript(parser: Parser, text: string): Tree | null {
  let script = text;
  for (let round = 0; ; round++) {
    const tree = parser.parse(script);
    const suspect = tree && round < mostRounds && script.includes('|') && script.includes('\n');
    const ends = suspect ? tree.rootNode.descendantsOfType('command').flatMap(missedLineEnds) : [];
    if (ends.length === 0) return tree;
    tree?.delete();
    for (const end of ends) script = `${script.slice(0, end)};${script.slice(end + 1)}`;
  }
}

/** Places where the grammar reports no error and yet reads the text differently from a shell. */
function misread(node: Node): boolean {
  const { type } = node;
  if (type === 'word') return hidesCommand(node.text) || node.text.includes('\n');
  // Bash runs a substitution in an array's index, and in a prompt, even when it was quoted.
  if (type === 'raw_string') return /^'\w+\[[^\]]*(`|\$\()/.test(node.text);
  if (type === 'expansion') return node.text.endsWith('@P}');
  if (type === 'regex' || type === 'extglob_pattern') return hidesCommand(node.text);
  if (type === 'command_substitution') return node.text.startsWith('`') && node.text.slice(1, -1).includes('`');
  if (type === 'test_command') return /^\[\s[^'"]*[^\\]>/.test(node.text);
  if (type === 'command' && missedLineEnds(node).length > 0) return true;
  if (type === 'command') return /[^\s\\]\\\n\S/.test(node.text.replace(/'[^']*'|"[^"]*"/g, 'x'));
  if (type !== 'heredoc_body' || isQuoted(node.parent)) return false;
  const seen = node.children.filter(
    (child) => child.type === 'command_substitution' || child.type === 'arithmetic_expansion',
  );
  return hidesCommand(seen.reduce((rest, child) => rest.replace(child.text, ''), node.text));
}

/** The grammar hangs a redirect on a whole list or pipeline; a shell gives it to the last command. */
function lastCommand(node: Node): Node {
  const last = ['list', 'pipeline', 'negated_command'].includes(node.type) ? node.lastNamedChild : null;
  return last ? lastCommand(last) : node;
}

function inputOf(redirect: Node, expand: Expand): string[] {
  if (redirect.type === 'herestring_redirect')
    return texts(redirect.children.slice(-1).flatMap((node) => wordsOf(node, expand, { split: false })));
  return redirect.children.filter(({ type }) => type === 'heredoc_body').map(({ text }) => text);
}

/** Arguments written after a redirect, which the grammar counts as part of it. */
export const strayArguments = (redirect: Node): Node[] => [
  ...field(redirect, 'destination').slice(1),
  ...field(redirect, 'argument'),
  ...field(redirect, 'redirect').flatMap(strayArguments),
];

export const enter = (from: string | undefined, { text, dynamic, glob }: Word): string | undefined =>
  dynamic || glob || text === '-' || (from === undefined && !text.startsWith('/'))
    ? undefined
    : resolvePath(from ?? '/', text);

function move(shell: Scope['shell'], program: string, args: Word[]): void {
  const { folder, previous, pushed = [] } = shell;
  const [target] = operands(args);
  shell.previous = folder;
  if (program === 'popd') {
    shell.folder = args.length === 0 ? pushed.at(-1) : undefined;
    shell.pushed = args.length === 0 ? pushed.slice(0, -1) : [];
    return;
  }
  if (program === 'pushd') shell.pushed = [...pushed, folder];
  shell.folder = target?.text === '-' ? previous : enter(folder, target ?? plainWord(os.homedir()));
}

/** The words of the one program whose output is all the input, if it runs in the same folder. */
function feeder({ fedBy = [], shell }: Scope): Word[] {
  const [only, ...more] = fedBy.filter(({ redirect }) => !redirect);
  return only && more.length === 0 && only.folder === shell.folder ? only.words : [];
}

class Walk {
  readonly parts: Part[] = [];
  /** By the id of the command to which they belong. */
  readonly #redirects = new Map<number, Node[]>();
  /** The ids of commands that end a list and start a pipeline, and so run in a shell of their own. */
  readonly #piped = new Set<number>();

  /** The variables whose values were asked for and given. */
  readonly followed = new Set<string>();
  /** Those that are named outside a plain assignment or use, as by `unset` or in arithmetic. */
  readonly changed = new Set<string>();

  constructor(
    private readonly parser: Parser,
    private readonly start: Start,
    private readonly doubted: (name: string) => boolean,
  ) {}

  inherited(): Values {
    return new Map(this.start.tmpdir ? [['TMPDIR', { text: this.start.tmpdir }]] : []);
  }

  #expand({ values, shell }: Scope): Expand {
    const doubted = (name: string) => {
      if (name === 'TMPDIR' || name === 'PWD' || values.has(name)) this.followed.add(name);
      return this.doubted(name);
    };
    return expander({ values, folder: shell.folder, temp: this.start.temp, doubted });
  }

  #words(nodes: Node[], scope: Scope): Word[] {
    return nodes.flatMap((node) => wordsOf(node, this.#expand(scope)));
  }

  script(text: string, whole: Span, scope: Scope): void {
    // The grammar rejects `<<EOF 2>&1 | tail`. Joining two outputs means nothing to the policy, so it is blanked.
    const tree = parseScript(this.parser, text.replace(/(<<-? ?['"]?\w+['"]? +)2>&1(?= *\|)/g, '$1    '));
    if (!tree || tree.rootNode.hasError) this.#add(whole, scope, { unparsed: true });
    if (tree) this.#visit(tree.rootNode, scope);
    tree?.delete();
  }

  #add(span: Span, { shell, variables, wrappers, fedBy, implied }: Scope, part: Partial<Part>): void {
    this.parts.push({
      span,
      folder: shell.folder,
      variables,
      wrappers,
      fedBy,
      implied,
      words: [],
      builtFrom: [],
      ...part,
    });
  }

  #visitAll(nodes: Node[], scope: Scope): Part[] {
    const first = this.parts.length;
    for (const node of nodes) this.#visit(node, scope);
    return this.parts.slice(first);
  }

  #visit(node: Node, outer: Scope): void {
    const shell = this.#piped.delete(node.id) ? { ...outer.shell } : outer.shell;
    const scope = { ...outer, shell, depth: outer.depth + 1 };
    const span = scope.locate(node);
    if (scope.depth > deepest || misread(node)) this.#add(span, scope, { unparsed: true });
    if (scope.depth > deepest) return;
    const children = node.children;
    // Values set in the previous branch do not hold in this one.
    if (node.type === 'else_clause' || node.type === 'elif_clause') forget(scope.values, node.parent);
    switch (node.type) {
      case 'variable_name':
        if (mayChange(node, scope.values)) this.changed.add(node.text);
        break;
      case 'command':
        this.#command(node, scope);
        break;
      case 'redirected_statement':
        this.#redirected(node, scope);
        break;
      case 'file_redirect':
        this.#file(node, scope);
        break;
      case 'pipeline': {
        let { fedBy } = scope;
        for (const stage of children.filter(({ isNamed }) => isNamed)) {
          const list = startsWithList(stage) ? stage.firstChild : null;
          if (list) this.#piped.add(lastCommand(list).id);
          const shell = list ? scope.shell : { ...scope.shell };
          fedBy = [...(fedBy ?? []), ...this.#visitAll([stage], { ...scope, fedBy, shell })];
        }
        break;
      }
      case 'subshell':
      case 'command_substitution':
      case 'process_substitution':
      case 'function_definition':
        this.#visitAll(children, { ...scope, shell: { ...scope.shell } });
        break;
      case 'variable_assignment': {
        this.#visitAll(children, scope);
        if (node.parent?.type === 'command') break;
        this.#add(span, scope, { variables: this.#words([node], scope) });
        const value = assigned(node, this.#expand(scope));
        if (value) scope.values.set(value.name, { text: value.text, until: reachOf(node).id });
        break;
      }
      case 'for_statement':
        this.#loop(node, scope);
        break;
      case 'declaration_command': {
        // `export NAME=value` is judged by its assignments; options and quoted names could set anything.
        const plain = children.slice(1).every(({ type }) => type === 'variable_assignment' || type === 'variable_name');
        if (!plain) this.#add(span, scope, { words: this.#words(children, scope) });
        this.#visitAll(children, scope);
        break;
      }
      default:
        this.#visitAll(children, scope);
    }
    forget(scope.values, node);
  }

  /** The body of a loop over a few plain words is walked once for each. */
  #loop(node: Node, scope: Scope): void {
    const [name] = field(node, 'variable');
    const [listed, body] = [field(node, 'value'), field(node, 'body')];
    if (name) this.#add(scope.locate(name), scope, { variables: [{ ...plainWord(`${name.text}=`), dynamic: true }] });
    this.#visitAll(listed, scope);
    const words = this.#words(listed, scope);
    const few = words.length > 0 && words.length <= mostRepeats && this.parts.length < mostPartsToRepeat;
    if (!name || !canFollow(name.text) || !few || words.some(({ dynamic, text }) => dynamic || text === '')) {
      this.#visitAll(body, scope);
      return;
    }
    for (const word of words) {
      scope.values.set(name.text, { ...word, until: node.id });
      this.#visitAll(body, scope);
    }
  }

  #redirected(node: Node, scope: Scope): void {
    const body = field(node, 'body');
    const attached = node.children.filter(({ type }) => redirects.includes(type));
    for (const statement of body) this.#redirects.set(lastCommand(statement).id, attached);
    const fedBy = this.#visitAll(body, scope);
    // What follows a here-document on its first line is, to the grammar, inside it.
    for (const inner of attached.flatMap((one) => (one.type === 'heredoc_redirect' ? one.children : [one]))) {
      const piped = inner.type === 'pipeline' || inner.type === 'file_redirect';
      this.#visit(inner, piped ? { ...scope, fedBy } : scope);
    }
  }

  #file(node: Node, scope: Scope): void {
    const builtFrom = this.#visitAll(node.children, scope);
    const operator = node.children.find(({ isNamed }) => !isNamed)?.text ?? '';
    const [target] = field(node, 'destination');
    if (!target || target.type === 'process_substitution') return;
    if (operator.endsWith('&') && /^(\d+|-)$/.test(target.text)) return;
    for (const file of this.#words([target], scope)) {
      const access = operator.includes('>') ? 'write' : 'read';
      this.#add(scope.locate(node), scope, { redirect: { access, file }, variables: [], wrappers: [], builtFrom });
    }
  }

  #command(node: Node, scope: Scope): void {
    const children = node.children;
    const attached = [
      ...children.filter(({ type }) => redirects.includes(type)),
      ...(this.#redirects.get(node.id) ?? []),
    ];
    this.#redirects.delete(node.id);
    const builtFrom = this.#visitAll(children, scope);
    const written = [
      ...children.filter(({ type }) => type === 'variable_assignment'),
      ...field(node, 'name'),
      ...field(node, 'argument'),
      ...attached.flatMap(strayArguments),
    ];
    const fed = attached.some(({ text }) => text.startsWith('<'));
    const inner = { ...scope, fedBy: scope.fedBy ?? (fed ? [] : undefined) };
    const input = attached.flatMap((redirect) => inputOf(redirect, this.#expand(scope))).at(-1);
    this.#run(this.#words(written, scope), inner, { node, builtFrom, input });
  }

  #run(all: Word[], outer: Scope, source: { node: Node; builtFrom: Part[]; input: string | undefined }): void {
    const span = outer.locate(source.node);
    const nameAt = all.findIndex(({ text }) => !/^\w+(\[.*\])?\+?=/.test(text));
    const words = nameAt < 0 ? [] : all.slice(nameAt);
    const variables = [...outer.variables, ...all.slice(0, all.length - words.length)];
    const scope = { ...outer, variables, depth: outer.depth + 1 };
    const [name, ...args] = words;
    const program = programName(name);
    const wrapped = scope.depth > deepest ? undefined : unwrap(program, args, source.input, feeder(scope));
    // A file of the project may be named like a wrapper, and a variable in a script may hold more commands.
    const openEnded = !isSystemProgram(name) || (wrapped?.script !== undefined && args.some(({ dynamic }) => dynamic));
    if (!wrapped || wrapped.counts || openEnded) {
      this.#add(span, scope, { words, builtFrom: source.builtFrom, unparsed: scope.depth > deepest });
    }
    if (program === 'cd' || program === 'pushd' || program === 'popd') move(scope.shell, program, args);
    if (!wrapped) return;

    const sameShell = ['eval', 'builtin', 'command', 'time'].includes(program);
    const folder = wrapped.folder ? enter(scope.shell.folder, wrapped.folder) : scope.shell.folder;
    const inner: Scope = {
      ...scope,
      shell: sameShell ? scope.shell : { folder },
      values: sameShell || program === 'trap' ? scope.values : this.inherited(),
      wrappers: [...scope.wrappers, words],
      implied: scope.implied || (wrapped.counts && !['find', 'xargs'].includes(program) && !wrapped.script),
    };
    for (const command of wrapped.commands ?? []) this.#run(command, inner, source);
    if (wrapped.script === undefined) return;
    // The approval card can highlight inside the script only if the command holds it letter for letter.
    const offset = span.end - span.start === source.node.text.length ? source.node.text.indexOf(wrapped.script) : -1;
    const start = span.start + offset;
    const locate = (node: Node) => (offset < 0 ? span : { start: start + node.startIndex, end: start + node.endIndex });
    this.script(wrapped.script, span, { ...inner, locate });
  }
}

/** Whether a program is found on the PATH or in a system folder, so that its name says what it is. */
export const isSystemProgram = (name: Word | undefined): boolean =>
  !name?.dynamic && /^((\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/)?[^/]*$/.test(name?.text ?? '');

/** The parts of a command, in the order in which they run. It is walked again without any variable found doubtful. */
export async function parseCommand(command: string, start: Start): Promise<Part[]> {
  const parser = await bashParser();
  const locate = (node: Node) => ({ start: node.startIndex, end: node.endIndex });
  const doubted = new Set<string>();
  for (let round = 0; ; round++) {
    const walk = new Walk(parser, start, (name) => round === mostRounds || doubted.has(name));
    const scope = { shell: { folder: start.folder }, values: walk.inherited(), variables: [], wrappers: [] };
    walk.script(command, { start: 0, end: command.length }, { ...scope, locate, depth: 0 });
    const more = inDoubt(walk.parts, walk.followed, walk.changed).filter((name) => !doubted.has(name));
    if (more.length === 0 || round === mostRounds) return walk.parts;
    for (const name of more) doubted.add(name);
  }
}
