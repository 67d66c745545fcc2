import os from 'node:os';
import type { Environment } from '../../platform/login-environment.ts';
import { Problem } from '../../protocol/problem.ts';
import { secretValues } from '../../safety/secrets/secret-values.ts';
import type { Definition } from './definition.ts';

/** Matches `${NAME}`, `${NAME:-default}` and Cursor's `${env:NAME}`. */
const reference = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

const mapValues = (pairs: Environment, change: (value: string) => string): Environment =>
  Object.fromEntries(Object.entries(pairs).map(([name, value]) => [name, change(value)]));

/** A definition with its variables filled in, and the secrets that it then holds. */
export function fillVariables(
  definition: Definition,
  environment: Environment,
  root: string,
): { filled: Definition; secrets: string[] } {
  const known: Environment = { CLAUDE_PROJECT_DIR: root, workspaceFolder: root, ...environment };
  const used: Environment = {};
  const lookUp = (name: string, fallback?: string): string => {
    const value = known[name] || (fallback ?? known[name]);
    if (value === undefined) {
      throw new Problem(
        'mcp.variable',
        `${name} is not set. Export it in your shell's profile, and restart Sightline.`,
      );
    }
    used[name] = value;
    return value;
  };
  const { variables, command, args, cwd, url, oauth } = definition;
  const fill = (text: string) =>
    variables ? text : text.replace(reference, (_, name, fallback) => lookUp(name, fallback));
  const fillPath = (text: string) => fill(text).replace(/^~(?=$|\/)/, () => os.homedir());
  const ifSet = (pairs: [string, string][]): Environment =>
    Object.fromEntries(pairs.flatMap(([key, name]) => (known[name] ? [[key, lookUp(name)]] : [])));

  const filled: Definition = {
    ...definition,
    command: command && fillPath(command),
    args: args.map(fillPath),
    cwd: cwd && fillPath(cwd),
    env: { ...ifSet(variables?.passed.map((name) => [name, name]) ?? []), ...mapValues(definition.env, fill) },
    url: url && fill(url),
    headers: {
      ...mapValues(definition.headers, fill),
      ...ifSet(Object.entries(variables?.headers ?? {})),
      ...(variables?.bearer && { Authorization: `Bearer ${lookUp(variables.bearer)}` }),
    },
    oauth: oauth && { ...oauth, clientSecret: oauth.clientSecret && fill(oauth.clientSecret) },
  };
  const headers = mapValues(filled.headers, (value) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
  const lines = [used, filled.env, headers].flatMap(Object.entries).map(([name, value]) => `${name}=${value}`);
  return { filled, secrets: lines.flatMap(secretValues) };
}
