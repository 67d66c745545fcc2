// Every text that a model is given is a Mustache template in a Markdown file under prompts/.
import fs from 'node:fs';
import path from 'node:path';
import Mustache from 'mustache';
import { appRoot } from './app-paths.ts';

export const promptsFolder = path.join(appRoot, 'prompts');

export type PromptValues = Record<string, unknown>;

const files = new Map<string, Map<string, string>>();

/** Values are inserted as they are, and are never themselves read as templates. */
export function fillTemplate(template: string, values: PromptValues, partials?: (name: string) => string): string {
  return Mustache.render(template, values, partials, { escape: String });
}

/** A line `=== name` starts a section. What stands before the first one is the section ''. */
function sectionsOf(file: string): Map<string, string> {
  let sections = files.get(file);
  if (!sections) {
    const pieces = ['', ...fs.readFileSync(path.join(promptsFolder, `${file}.md`), 'utf8').split(/^=== (\S+)\r?$/m)];
    sections = new Map();
    for (let i = 0; i < pieces.length; i += 2) sections.set(pieces[i] ?? '', pieces[i + 1]?.trim() ?? '');
    files.set(file, sections);
  }
  return sections;
}

/** `prompt('tools/read', 'missing', { path })` fills that section of prompts/tools/read.md. */
export function prompt(file: string, section = '', values: PromptValues = {}): string {
  const template = sectionsOf(file).get(section);
  if (template === undefined) throw new Error(`prompts/${file}.md has no section "${section}"`);
  return fillTemplate(template, values).trimEnd();
}
