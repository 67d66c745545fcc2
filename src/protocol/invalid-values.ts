// What a schema has refused, in a user's words.
import type { z } from 'zod';

type Issue = z.core.$ZodIssue;
type Field = Issue['path'];

const kinds: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of names and values',
  record: 'a set of names and values',
};

/** For the fields of commands whose names are not the words that the window shows. */
const labels: Record<string, string> = {
  baseUrl: 'base URL',
  key: 'API key',
  tries: 'number of tries',
  attachments: 'list of attachments',
  paths: 'list of files',
  target: 'command or address',
};

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

function bounded(issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall): string {
  const big = issue.code === 'too_big';
  const bound = big ? issue.maximum : issue.minimum;
  const figure = `${big ? 'at most' : 'at least'} ${bound.toLocaleString('en')}`;
  const unit = { string: 'characters', array: 'items' }[issue.origin as string];
  if (unit) return !big && bound === 1 ? 'must not be empty' : `must have ${figure} ${unit}`;
  if (bound === Number.MAX_SAFE_INTEGER) return 'is too large';
  return issue.inclusive ? `must be ${figure}` : `must be ${big ? 'less' : 'more'} than ${bound}`;
}

/** What follows the name of the value. */
function demand(issue: Issue): string {
  switch (issue.code) {
    case 'invalid_type':
      return /received undefined$/.test(issue.message)
        ? 'is missing'
        : `must be ${kinds[issue.expected] ?? 'another kind of value'}`;
    case 'too_big':
    case 'too_small':
      return bounded(issue);
    case 'invalid_value':
      return `must be ${either.format(issue.values.map(String))}`;
    case 'unrecognized_keys':
      return `has no place for ${either.format(issue.keys.map((key) => `"${key}"`))}`;
    case 'invalid_union': {
      const ways = issue.errors.flatMap(([first]) => (first?.path.length === 0 ? [demand(first)] : []));
      const forms = new Set(ways.flatMap((way) => /^must be (.*)/.exec(way)?.[1] ?? []));
      if (ways.length === issue.errors.length && forms.size > 0) return `must be ${either.format(forms)}`;
    }
  }
  return 'is not in a form that Sightline can use';
}

/** A schema may have words of its own: `expected …`, `must …`, or a whole clause. */
function clause(issue: Issue, name: string): string {
  const { message } = issue;
  if (/^(Invalid|Too (big|small)|Unrecognized)\b/.test(message)) return `${name} ${demand(issue)}`;
  return /^(expected|must) /.test(message) ? `${name} ${message.replace(/^expected/, 'must be')}` : message;
}

/** Names a field as it is written in a file, so that the user can find it there. */
const asWritten = (field: Field): string => (field.length > 0 ? `"${field.join('.')}"` : 'it');

/** Names a field as the window labels it. */
export function asLabelled(field: Field): string {
  const key = field.findLast((part) => typeof part === 'string');
  return `the ${key ? (labels[key] ?? key.replace(/_|\B(?=[A-Z])/g, ' ').toLowerCase()) : 'value'}`;
}

/** The first few issues, as clauses with no full stop. */
export function describeIssues(issues: readonly Issue[], nameOf: (field: Field) => string = asWritten): string {
  return [...new Set(issues.map((issue) => clause(issue, nameOf(issue.path))))].slice(0, 5).join('; ');
}

/** Recognises a ZodError by its name, so that a window need not load zod. */
export function issuesOf(error: unknown): Issue[] | undefined {
  return error instanceof Error && /ZodError$/.test(error.name) ? (error as z.ZodError).issues : undefined;
}
