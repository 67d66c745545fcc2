// Suggests deny rules that would enforce a pinned prohibition. The user can edit them before they apply.
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, isInside } from '../platform/paths.ts';

const prohibition =
  /\b(?:do not|don['’]?t|never|not|no|avoid|without|leave|keep|stay out|hands off|off[- ]limits|forbidden)\b/i;
/** What follows one of these is what the user does want. */
const alternative =
  /[,;—]\s*(?:but |and |please )?(?:use|run|edit|put|prefer|instead)\b|\b(?:except|outside|other than|unless)\b/i;

const namedActions: [RegExp, string][] = [
  [/\bforce[- ]push/i, 'shell(git push *--force*)'],
  [/(?<!force[- ])\bpush(?:es|ing)?\b/i, 'shell(git push *)'],
  [/\bcommit(?:s|ting)?\b/i, 'shell(git commit *)'],
  [/\brebas(?:e|ing)\b/i, 'shell(git rebase *)'],
  [/\bsudo\b/i, 'shell(sudo *)'],
];
const bareCommand =
  /\b(?:git|npm|pnpm|yarn|pip|cargo|docker|kubectl|terraform) (?!(?:or|and|in|for|to|here|at|on)\b)[a-z][\w-]+/g;

/** More places than this are covered by one rule with a wildcard. */
const mostPlaces = 6;

/** Whether a listing of the project could change what is suggested for it. */
export const mayForbidPath = (text: string): boolean =>
  prohibition.test(text) && /[/`]|\w\.\w|\b(?:folder|directory|dir)\b/i.test(text);

/** A name that does not exist in `root` is looked for among `files`, the project's listing. */
export function suggestRules(pinned: string, root: string, files: string[] = []): string[] {
  // The code that a comment quotes is not the user's wording.
  const text = pinned.replace(/^>.*$/gm, '');
  const start = text.search(prohibition);
  if (start < 0) return [];
  const end = text.slice(start).search(alternative);
  const forbidden = end < 0 ? text : text.slice(0, start + end);
  const quoted = [...forbidden.matchAll(/`([^`]+)`/g)].map(([, code = '']) => code.trim());
  const prose = forbidden.replace(/`[^`]*`/g, ' ');
  const words = prose.split(/\s+/).map((word) => word.replace(/^[("'“@]+|[)"'”.,;:!?]+$/g, ''));

  const patterns = (word: string, marked: boolean) => {
    const elsewhere = patternsBelow(word, root, files, marked);
    return elsewhere.length > 0 ? elsewhere : [pathPattern(word, root, marked) ?? []].flat();
  };
  const paths = [...quoted, ...words].flatMap((word) =>
    patterns(word, quoted.includes(word) || /\b(?:folder|directory|dir)\b/i.test(prose)),
  );
  const commands = [
    ...quoted.filter(
      (code) => patterns(code, true).length === 0 && (/\s/.test(code) || /\b(?:run|call|use)\b/i.test(prose)),
    ),
    ...(prose.match(bareCommand) ?? []),
  ];
  const rules = [
    ...paths.map((pattern) => `${/\b(?:read|open|look)\b/i.test(prose) ? 'read' : 'edit'}(${pattern})`),
    ...commands.map((command) => `shell(${command} *)`),
    ...namedActions.filter(([words]) => paths.length === 0 && words.test(prose)).map(([, rule]) => rule),
  ];
  return [...new Set(rules)];
}

/** Finds the folders and files with this name deeper in the project, unless the root has one. */
function patternsBelow(word: string, root: string, files: string[], marked: boolean): string[] {
  if (!/^\.?\w[\w./@-]*$/.test(word) || !(marked || /[./]/.test(word))) return [];
  if (fs.existsSync(path.join(root, word))) return [];
  const name = word.replace(/\/$/, '');
  const [inside, last] = [`/${name}/`, `/${word}`];
  const literal = (file: string) => file.replace(/[*?{}\\]/g, '\\$&');
  const found = new Set<string>();
  for (const file of files) {
    const at = file.indexOf(inside);
    if (at >= 0) found.add(`${literal(file.slice(0, at))}${inside}**`);
    else if (/[./]/.test(word) && file.endsWith(last)) found.add(literal(file));
  }
  return found.size > mostPlaces ? [`**/${name}`] : [...found].sort();
}

/** A bare word counts as a path only when it exists and the sentence marks it as one. */
function pathPattern(word: string, root: string, marked: boolean): string | undefined {
  if (!/^[\w.*/@-]+$/.test(word) || /^\.+$/.test(word)) return undefined;
  if (word.includes('*')) return word;
  const file = path.join(root, word);
  if (!isInside(root, file)) return undefined;
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  if (word.endsWith('/') || (stats?.isDirectory() && (marked || word.includes('/'))))
    return `${displayPath(root, file)}/**`;
  const looksLikeFile = /\/.+\.\w+$/.test(word) || (stats?.isFile() && (marked || /[./]|^[A-Z]/.test(word)));
  return looksLikeFile ? displayPath(root, file) : undefined;
}
