// Servers name things freely, while providers take only 64 letters, digits, hyphens and underscores.
import { hash } from 'node:crypto';

const longest = 64;
const markLength = 7;

export const plainName = (name: string): string => name.replace(/[^\w-]/g, '_');

const mark = (name: string) => `_${hash('sha256', name).slice(0, markLength - 1)}`;

/** A name that had to be altered gets a hash as a suffix only if it would then clash with a sibling. */
export function distinctName(name: string, siblings: string[]): string {
  const plain = plainName(name);
  const clashes = plain !== name && siblings.some((other) => other !== name && plainName(other) === plain);
  return clashes ? plain + mark(name) : plain;
}

/** The name in permission rules and slash commands. */
export const fullName = (server: string, distinct: string): string => `mcp__${plainName(server)}__${distinct}`;

/** The name that a model is given. */
export const wireName = (full: string): string =>
  full.length <= longest ? full : full.slice(0, longest - markLength) + mark(full);

export const belongsTo = (name: string, server: string): boolean =>
  name.startsWith(fullName(server, '').slice(0, longest - markLength));
