// Turns what a user types into the form into an entry for settings.json.
import { type ParseEntry, parse } from 'shell-quote';
import { describeProblem, Problem } from '../../protocol/problem.ts';

const refusal = (message: string) => new Problem('mcp.invalid', message);

function headersFrom(text: string): Record<string, string> | undefined {
  const lines = text.split('\n').filter((line) => line.trim());
  const pairs = lines.map((line, index) => {
    const [, name, value] = /^([\w-]+) *: *(.+)$/.exec(line.trim()) ?? [];
    if (!name) throw refusal(`Write header ${index + 1} as "Name: value".`);
    return [name, value];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Variables stay as references, so that their values are never written to the file. */
function split(line: string): ParseEntry[] {
  try {
    return parse(line, (name) => `\${${name}}`, { escape: process.platform === 'win32' ? '^' : '\\' });
  } catch (error) {
    throw refusal(`The command cannot be read. ${describeProblem(error).message}`);
  }
}

function wordsOf(line: string): string[] {
  return split(line).map((word) => {
    if (typeof word === 'string') return word;
    if ('pattern' in word) return word.pattern;
    throw refusal('The command is not run in a shell. Quote any word that holds one of | & ; < > ( ) #.');
  });
}

export function typedEntry(target: string, headers = ''): object {
  if (/^[a-z][\w+.-]*:\/\//i.test(target)) {
    if (!/^https?:\/\/\S+$/i.test(target)) throw refusal('A URL starts with http:// or https://, and has no spaces.');
    return { url: target, headers: headersFrom(headers) };
  }
  if (/^(localhost|[\w-]+(\.[\w-]+)+)(:\d+(\/\S*)?|(\/\S*)?\/(mcp|sse)\/?)$/i.test(target)) {
    throw refusal('This looks like a URL. Put http:// or https:// before it, or ./ if it is a program.');
  }
  const words = wordsOf(target);
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const [command, ...args] = words.slice(start);
  if (start < 0 || !command) throw refusal('Give the command that starts the server, or its URL.');
  const variables = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2));
  return { command, args, env: start > 0 ? Object.fromEntries(variables) : undefined };
}
