// The Markdown form of tasks. People keep these files, so whatever is read today must always be read the same.
import { stripVTControlCharacters } from 'node:util';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type TaskDraft, titleKey } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';

type Node = ReturnType<typeof fromMarkdown>['children'][number];
type Fields = Partial<Pick<TaskDraft, 'check' | 'after' | 'tries' | 'seconds'>>;

/** Lines are counted from 0, and `to` is the first that is not part of it. */
interface Span {
  from: number;
  to: number;
}

interface Section extends Span {
  title: string;
  done?: boolean;
}

const field =
  /^\s*(?:[-*+]\s+)?[*_]{0,2}(check|after|depends[ _-]on|tries|attempts|timeout)[*_]{0,2}\s*[:：](?:[*_]{1,2}(?=\s|$))?(.*)$/i;
const box = /^\[([ xX])\]\s+/;
const unitSeconds: Record<string, number> = { s: 1, m: 60, h: 3600 };

const spanOf = ({ position }: Node): Span => ({ from: (position?.start.line ?? 1) - 1, to: position?.end.line ?? 0 });
const everyNode = (node: Node): Node[] => [node, ...('children' in node ? node.children.flatMap(everyNode) : [])];

function titled(text: string, span: Span): Section {
  const title = text.trim();
  return { ...span, title: title.replace(box, '').replace(/\s+/g, ' '), done: /^\[x\]\s/i.test(title) };
}

/** The highest headings, not counting a lone `#` above the rest. Without those, the items of a list. */
function sectionsOf(nodes: Node[], text: string, lines: string[]): Section[] {
  let headings = nodes.filter((node) => node.type === 'heading');
  const [first, ...rest] = headings;
  const items = nodes.flatMap((node) => (node.type === 'list' ? node.children : []));
  const itemText = (item: Node) => (lines[spanOf(item).from] ?? '').replace(/^\s*([-*+]|\d+[.)])\s*/, '');
  const isChecklist = items.some((item) => box.test(itemText(item)));
  if (first?.depth === 1 && rest.every(({ depth }) => depth > 1) && (rest.length > 0 || isChecklist)) headings = rest;
  if (headings.length === 0) {
    const tasks = items.filter((item) => !field.test(itemText(item)));
    return tasks.map((item) => titled(itemText(item), { from: spanOf(item).from, to: spanOf(item).from + 1 }));
  }
  const depth = Math.min(...headings.map((heading) => heading.depth));
  return headings
    .filter((heading) => heading.depth === depth)
    .map((heading) => {
      const { children } = heading;
      return titled(
        text.slice(children[0]?.position?.start.offset ?? 0, children.at(-1)?.position?.end.offset ?? 0),
        spanOf(heading),
      );
    });
}

class TaskFile {
  readonly sections: Section[];
  readonly #name: string;
  readonly #lines: string[];
  readonly #code: (Span & { value: string })[];
  readonly #comments: Span[];
  readonly #lenient: boolean;

  constructor(name: string, source: string, lenient: boolean) {
    const text = stripVTControlCharacters(source)
      .replace(/^\uFEFF/, '')
      .replace(/\r\n?/g, '\n')
      .replaceAll('\u00A0', ' ')
      .replace(/^---\n(?:\w[\w-]*:.*\n|\s+.*\n)+---(?=\n)/, (frontMatter) => frontMatter.replace(/^---$/gm, ''));
    // `##Title` is meant as a heading, though Markdown wants a space.
    const spaced = text.replace(/^#{2,6}(?=\p{L})/gmu, '$& ');
    const nodes = fromMarkdown(spaced).children;
    const all = nodes.flatMap(everyNode);
    this.#name = name;
    this.#lenient = lenient;
    this.#lines = text.split('\n');
    this.#code = all.flatMap((node) => (node.type === 'code' ? [{ ...spanOf(node), value: node.value }] : []));
    this.#comments = nodes
      .filter((node) => node.type === 'html' && node.value.trimStart().startsWith('<!--'))
      .map(spanOf);
    // A `---` line straight under a field would make a heading of it.
    const isField = (node: Node) =>
      node.type === 'heading' &&
      field.test(this.#lines[spanOf(node).to - 2] ?? '') &&
      spanOf(node).to - spanOf(node).from > 1;
    this.sections = sectionsOf(
      nodes.filter((node) => !isField(node)),
      spaced,
      this.#lines,
    );
  }

  fault(index: number, text: string): Problem {
    return new Problem('tasks.invalid', `${this.#name}, line ${index + 1}: ${text}`);
  }

  /** Splits some lines into fields and a description. */
  read(from: number, to = this.#lines.length): { fields: Fields; description: string } {
    const fields: Fields = {};
    const text = [];
    for (let index = from; index < to; index++) {
      const covers = (span: Span) => span.from <= index && index < span.to;
      if (this.#comments.some(covers)) continue;
      const line = this.#lines[index] ?? '';
      const [, name, written = ''] = (!this.#code.some(covers) && field.exec(line)) || [];
      if (!name) {
        text.push(line.trimEnd());
        continue;
      }
      const block = written.trim() ? undefined : this.#blockAfter(index);
      const value = block?.value ?? written.trim();
      try {
        const set = { ...fields };
        this.#set(set, name.toLowerCase(), value, index, block !== undefined);
        Object.assign(fields, set);
        if (block) index = block.to - 1;
      } catch (error) {
        if (!this.#lenient) throw error;
        text.push(line.trimEnd());
        if (name.toLowerCase() === 'check') fields.check = '';
      }
    }
    return {
      fields,
      description: text
        .join('\n')
        .replace(/(^|\n)-{3,}\s*$/, '')
        .trim(),
    };
  }

  #blockAfter(index: number) {
    const next = this.#lines.findIndex((line, at) => at > index && line.trim());
    return this.#code.find(({ from }) => from === next);
  }

  #set(fields: Fields, name: string, value: string, index: number, isBlock: boolean): void {
    const expect = (wanted: string) => this.fault(index, `"${name}" needs ${wanted}${value && `, not "${value}"`}.`);
    if (name === 'check') {
      if (fields.check)
        throw this.fault(
          index,
          'this is a second check for one task. Join them with &&, or give the second a heading like the other tasks have.',
        );
      const [, ticks = '', command = value] = /^(`+)(.+)\1\.?$/.exec(value) ?? [];
      fields.check = command.trim();
      // Text around a quoted command would be run with it, and the shell would run the quoted part first.
      const mixed = !isBlock && command.includes(ticks || '`');
      if (!fields.check || mixed) throw expect('one command and nothing else, on its line or in a code block under it');
    } else if (name === 'tries' || name === 'attempts') {
      fields.tries = Number(value);
      if (!/^\d+$/.test(value) || fields.tries < 1 || fields.tries > 20) throw expect('a number from 1 to 20');
    } else if (name === 'timeout') {
      const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*(s|m|h|(?:sec|second|min|minute|hour)s?)$/i.exec(value) ?? [];
      fields.seconds = Math.ceil(Number(amount) * (unitSeconds[unit.charAt(0).toLowerCase()] ?? 0));
      if (!(fields.seconds >= 1 && fields.seconds <= 86_400)) throw expect('a time of up to a day, such as 90s or 10m');
    } else {
      if (!value) throw expect('the titles of tasks on its line, or "none"');
      if (!/^(none|nothing|n\/a|-)\.?$/i.test(value)) fields.after = [...(fields.after ?? []), value];
    }
  }
}

/**
 * Fields above the first task hold for all, and so does `usualCheck` where none is given. Ticked tasks are left out.
 * `lenient` is for a text that the user cannot mend: a field that cannot be read stays in the description, and a task
 * with such a check gets none.
 */
export function parseTaskFile(name: string, text: string, usualCheck = '', lenient = false): TaskDraft[] {
  const file = new TaskFile(name, text, lenient);
  const { sections } = file;
  const [first] = sections;
  if (!first && lenient) return [];
  if (!first)
    throw new Problem(
      'tasks.invalid',
      `${name} holds no task. Start each with a heading, such as "## Fix the parser".`,
    );
  const { after: _, ...shared } = file.read(0, first.from).fields;
  const done = sections.filter((section) => section.done).map(({ title }) => title);
  const titles = sections.map(({ title }) => title);
  return sections.flatMap((section, index) => {
    if (section.done) return [];
    if (!section.title && !lenient) throw file.fault(section.from, 'this task has no title.');
    const { fields, description } = file.read(section.to, sections[index + 1]?.from);
    const after = (fields.after ?? [])
      .flatMap((list) => namesIn(list, titles))
      .filter((title) => !done.includes(title));
    return [{ title: section.title, description, check: usualCheck, ...shared, ...fields, after }];
  });
}

/** Splits at commas and semicolons, except those that are part of a title. */
function namesIn(list: string, titles: string[]): string[] {
  const pieces = list.split(/(?<=[,;])/);
  const nameOf = (count: number) => pieces.slice(0, count).join('').replace(/[,;]$/, '').trim();
  const known = (count: number) => titles.find((title) => titleKey(title) === titleKey(nameOf(count)));
  const count = pieces.findLastIndex((_, index) => known(index + 1)) + 1 || 1;
  const rest = pieces.slice(count).join('');
  return [known(count) ?? nameOf(count), ...(rest.trim() ? namesIn(rest, titles) : [])].filter(Boolean);
}
