// What a project may set for itself at once, and what must wait for the user's trust.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { modeSchema } from '../protocol/events/approvals.ts';
import type { Settings } from '../protocol/settings.ts';
import { SeenFiles } from '../safety/held-files/seen-files.ts';
import { serverWords, trustItemsInSetup } from './trust-in-setup.ts';

/** Something in a project that would widen rights, steer the agent or run code. */
export interface TrustItem {
  /** For the user. */
  words: string | string[];
  /** It starts a program outside the sandbox, so the user reads it first. */
  runs?: boolean;
  /** Trust lapses when this changes. */
  content: unknown;
}

/** Files and folders that only take effect in a trusted project. */
const trustedFiles = [
  { name: '.sightline/dialects', words: 'Replace the prompts that models are given' },
  { name: '.mcp.json', words: 'Start MCP servers' },
  { name: '.codex/config.toml', words: 'Start any MCP servers that are set up for Codex' },
  { name: '.kimi-code/mcp.json', words: 'Start MCP servers' },
  { name: '.cursor/mcp.json', words: 'Start MCP servers' },
];

/** Settings that give nothing away. Any other, one added later too, waits for trust. */
const harmless = ['$schema', 'theme', 'notifications', 'exactEdits'];

/** The part of a project's settings that can only narrow. */
export function narrowing(settings: Settings, user: Settings): Settings {
  const { mode, permissions } = settings;
  // Without a mode of the user's, `ask` is the strictest default that it could replace.
  const stricter = mode && modeSchema.options.indexOf(mode) <= modeSchema.options.indexOf(user.mode ?? 'ask');
  return {
    ...Object.fromEntries(Object.entries(settings).filter(([name]) => harmless.includes(name))),
    ...(stricter && { mode }),
    ...(permissions && { permissions: { ask: permissions.ask ?? [], deny: permissions.deny ?? [] } }),
  };
}

function describe(name: string, settings: Settings): string[] {
  if (harmless.includes(name)) return [];
  switch (name) {
    case 'permissions':
      return (settings.permissions?.allow ?? []).map((rule) => `Allow ${rule} without asking`);
    case 'mode':
      return settings.mode === 'plan' ? [] : [`Start sessions in ${settings.mode} mode`];
    case 'providers':
      return Object.entries(settings.providers ?? {}).map(
        ([provider, { baseUrl }]) => `Send your code and your ${provider} key to ${baseUrl ?? 'its usual address'}`,
      );
    default:
      return [`Set ${name} to ${JSON.stringify(settings[name])}`];
  }
}

/**
 * The file at a path, or the dialect files in its sub-folders, with the hash of their bytes. Links are followed, as
 * they are when the files are used, and one may lead to a folder of any size.
 */
function fingerprints(seen: SeenFiles, file: string, depth = 0): string[][] {
  try {
    const source = seen.source(file);
    if (source === undefined) return [];
    if (fs.statSync(source).isFile()) {
      const used = depth === 0 || /\.(md|json)$/i.test(file);
      return used ? [[file, createHash('sha256').update(fs.readFileSync(source)).digest('hex')]] : [];
    }
    const names = depth < 2 ? seen.list(file).sort() : [];
    return names.flatMap((name) => fingerprints(seen, path.join(file, name), depth + 1));
  } catch {
    return [];
  }
}

export function trustItemsOf(root: string, home: string, settings: Settings): TrustItem[] {
  const serversOr = (words: string, file: string) => {
    const servers = serverWords({ root, home }, file);
    return servers.length > 0 ? { words: servers, runs: true } : { words };
  };
  const ofSettings = Object.keys(settings)
    .sort()
    .flatMap((name) =>
      describe(name, settings).map((content) => ({
        ...(name === 'mcpServers' ? serversOr(content, '.sightline/settings.json') : { words: content }),
        content,
      })),
    );
  const seen = new SeenFiles(home);
  const ofFiles = trustedFiles.flatMap(({ name, words }) => {
    const content = fingerprints(seen, path.join(root, name));
    return content.length > 0 ? [{ ...serversOr(`${words} (${name})`, name), content }] : [];
  });
  return [...ofSettings, ...ofFiles, ...trustItemsInSetup({ root, home })];
}
