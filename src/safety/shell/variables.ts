import type { Node } from 'web-tree-sitter';
import { repositoryRoot } from '../../platform/repository.ts';
import {
  type Expand,
  hasFlag,
  names,
  operands,
  optionValues,
  type Part,
  type Value,
  type Word,
  wordsOf,
} from './words.ts';
import { loadsToolchain, programName } from './wrappers.ts';

/** What is known in one shell. A value lasts until the walk leaves the node `until`. */
export type Values = Map<string, Value & { until?: number }>;

/** The shell gives these values of its own, or refuses to set them. */
const special = /^(_|(OLD)?PWD|HOME|S?RANDOM|REPLY|MAPFILE|OPT[A-Z]+|E?UID|PPID|LINENO|SECONDS|(BASH|EPOCH|SHELL)\w*)$/;
const setters = names('export declare typeset local readonly read mapfile readarray getopts let');
/** Stands for the name that `mktemp` makes up. */
export const mktempName = 'tmp.XXXXXXXXXX';

export const canFollow = (name: string): boolean => !special.test(name);

/** The grammar makes `a && b 2>&1` one stage of `a && b 2>&1 | c`, where a shell pipes only `b`. */
export const startsWithList = (stage: Node): boolean =>
  stage.type === 'redirected_statement' && stage.firstChild?.type === 'list';

/** The node at whose end an assignment can no longer be relied on, since it may not have run, or ran elsewhere. */
export function reachOf(assignment: Node): Node {
  let conditional = false;
  let at = assignment;
  for (let parent = at.parent; parent; at = parent, parent = at.parent) {
    if (parent.type === 'list') {
      const otherwise = parent.children.some(({ type }) => type === '||');
      const first = parent.firstChild?.id === at.id;
      if (otherwise && (conditional || !first)) return at;
      conditional ||= !first;
    } else if (parent.type === 'pipeline' && !conditional && startsWithList(at)) {
    } else if (!/^(declaration_command|variable_assignments|redirected_statement)$/.test(parent.type)) {
      return conditional || parent.type === 'pipeline' || at.nextSibling?.type === '&' ? at : parent;
    }
  }
  return at;
}

export function forget(values: Values, node: Node | null): void {
  for (const [name, { until }] of values) if (until === node?.id) values.delete(name);
}

/** Whether a name stands where it may get a value other than by a plain assignment, as in `unset` or in arithmetic. */
export function mayChange({ parent, text }: Node, values: Values): boolean {
  // `local NAME` empties a variable that has a value, and `export NAME` does not.
  if (parent?.type === 'declaration_command') return parent.firstChild?.type !== 'export' && values.has(text);
  return !/^(simple_expansion|expansion|variable_assignment|command)$/.test(parent?.type ?? '');
}

function madeBy(args: Word[], folder: string | undefined, temp: string | undefined): string | undefined {
  const [template] = operands(args, '-p --suffix');
  const [given] = optionValues(args, '-p', '--tmpdir').filter(({ text }) => text !== '' && text !== template?.text);
  if (template?.text.startsWith('/')) return template.text;
  const base = given?.text ?? (!template || hasFlag(args, '-t', '--tmpdir') ? temp : folder);
  return base && `${base}/${template?.text ?? mktempName}`;
}

interface ShellState {
  values: Values;
  folder: string | undefined;
  /** Where `mktemp` works, or undefined when its results are not to be followed. */
  temp: string | undefined;
  doubted(name: string): boolean;
}

function outputOf(substitution: Node, state: ShellState): string | undefined {
  const [command, ...more] = substitution.namedChildren;
  if (command?.type !== 'command' || more.length > 0) return undefined;
  const [name, ...args] = command.children.flatMap((child) => wordsOf(child, expander(state)));
  if (!name || [name, ...args].some(({ dynamic, glob }) => dynamic || glob)) return undefined;
  const { folder, temp } = state;
  if (name.text === 'mktemp') return temp && madeBy(args, folder, state.doubted('TMPDIR') ? undefined : temp);
  const line = [name, ...args].map(({ text }) => text).join(' ');
  if (line === 'git rev-parse --show-toplevel') return folder && repositoryRoot(folder);
  const program = /^(?:which|command -v) (\w[\w.+-]*)$/.exec(line)?.[1];
  if (program) return `/usr/bin/${program}`;
  return line === 'pwd' ? folder : undefined;
}

const plain = (text: string | undefined) => (text ? { text } : undefined);

/** Fills in `$NAME`, `${NAME}`, `${NAME:-default}`, `${NAME:?}`, and what `mktemp`, `pwd` and `which` print. */
export const expander =
  (state: ShellState): Expand =>
  (node) => {
    if (node.type === 'command_substitution') return plain(outputOf(node, state));
    const found = /^\$(?:(\w+|\$)|\{(\w+)(?::?[-?][^`$]*)?\})$/.exec(node.text.trimStart());
    const name = found?.[1] ?? found?.[2];
    if (!name || state.doubted(name)) return undefined;
    // Both expand to a number, which cannot make a path lead anywhere else.
    if (name === '$' || name === 'RANDOM') return plain('$$');
    return name === 'PWD' ? plain(state.folder) : state.values.get(name);
  };

export function assigned(assignment: Node, expand: Expand): (Value & { name: string }) | undefined {
  const [name, operator, value] = assignment.children;
  if (name?.type !== 'variable_name' || !canFollow(name.text) || operator?.type !== '=') return undefined;
  if (!value || value.type === 'array') return undefined;
  const [word, ...more] = wordsOf(value, expand, { split: false });
  return word && !word.dynamic && word.text !== '' && more.length === 0 ? { ...word, name: name.text } : undefined;
}

function setsAnything({ words: [name, ...args], unparsed }: Part): boolean {
  if (unparsed || (name?.dynamic && !/\/[\w.+-]+$/.test(name.text))) return true;
  const program = programName(name);
  if (program === 'eval') return !loadsToolchain(args);
  if (program === 'source' || program === '.')
    return !/(\/activate|\/\.cargo\/env|\/nvm\.sh|\/sdkman-init\.sh)$/.test(args[0]?.text ?? '');
  return settings(program, args).some(({ dynamic, text }) => dynamic && !/^\w+=/.test(text));
}

function settings(program: string, args: Word[]): Word[] {
  if (program === 'printf') return args[0]?.text.startsWith('-v') ? args.slice(0, 2) : [];
  return setters.has(program) ? args : [];
}

const nameIn = ({ text }: Word) => /^\w*/.exec(text)?.[0] ?? '';

/**
 * Which of the `followed` names may hold something else than their one assignment gave them. TMPDIR and PWD have
 * a value from the start, and `changed` ones are unset or computed somewhere.
 */
export function inDoubt(parts: Part[], followed: Set<string>, changed: Set<string>): string[] {
  // The body of a loop is walked once for each value, and a wrapper hands its variables on.
  const places = parts.flatMap(({ variables, span }) =>
    variables.map((word) => [`${nameIn(word)} ${span.start} ${span.end}`, nameIn(word)] as const),
  );
  const assignments = [...new Map(places).values()];
  const setByProgram = parts
    .flatMap(({ words: [name, ...args] }) => settings(programName(name), args))
    .flatMap(({ text }) => text.replace(/^-[a-zA-Z]/, '').match(/\w+/g) ?? []);
  const alone = (name: string) => (part: Part) =>
    part.words.length === 0 && part.variables.some((word) => nameIn(word) === name);
  const splitsDifferently = parts.some(alone('IFS'));
  const lastOpening = parts.findLastIndex(setsAnything);
  return [...followed].filter((name) => {
    const times = assignments.filter((other) => other === name).length + Number(name === 'TMPDIR' || name === 'PWD');
    const overrun = lastOpening > parts.findIndex(alone(name));
    return times > 1 || overrun || splitsDifferently || changed.has(name) || setByProgram.includes(name);
  });
}
