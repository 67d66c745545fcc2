// Servers name things freely, while providers take only 64 letters, digits, hyphens and underscores.
import { hash } from 'node:crypto';

const longest = 64;
const markLength = 7;

export const plainName = (name: string): string => name.replace(/[^\w-]/g, '_');

const mark = (name: string) => `_${hash('sha256', name).slice(0, markLength - 1)}`;

/** A name that is plain already keeps it. Another gets a mark only if it would be taken for one of its siblings. */
export function distinctName(name: string, siblings: string[]): string {
  const plain = plainName(name);
  const clashes = plain !== name && siblings.some((other) => other !== name && plainName(other) === plain);
  return clashes ? plain + mark(name) : plain;
}

/** As permission rules and slash commands write it. */
export const fullName = (server: string, distinct: string): string => `mcp__${plainName(server)}__${distinct}`;

/** As a model is told it. */
export const wireName = (full: string): string =>
  full.length <= longest ? full : full.slice(0, longest - markLength) + mark(full);

export const belongsTo = (name: string, server: string): boolean =>
  name.startsWith(fullName(server, '').slice(0, longest - markLength));
