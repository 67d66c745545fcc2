// The shape of settings.json, the user's and a project's alike.
import { z } from 'zod';
import { webSettingsSchema } from './devices.ts';
import { embeddingsSettingsSchema } from './embeddings.ts';
import { modeSchema } from './events/approvals.ts';
import { baseUrlSchema, effortSchema, modelNameSchema, wireSchema } from './events/models.ts';
import { languageServersSchema } from './language-servers.ts';
import { networkSettingsSchema } from './network.ts';
import { webSearchSettingsSchema } from './web-search.ts';

const rules = z.array(z.string()).optional();

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected the name of a header, such as X-Team');

/** Most of these become part of a host's name or a path, so they hold nothing that could lead elsewhere. */
export const cloudSettingsSchema = z.object({
  region: z
    .string()
    .regex(/^[a-z]+(-[a-z\d]+)*$/, 'expected a region, such as us-east-1 or europe-west1')
    .optional(),
  /** A profile in the AWS files. */
  profile: z
    .string()
    .regex(/^[\w@+%:./][\w@+%:./-]*$/, 'expected the name of an AWS profile, such as work')
    .optional(),
  project: z
    .string()
    .regex(
      /^([a-z\d][a-z\d.-]*:)?[a-z\d][a-z\d-]*$/,
      'expected the id of a Google Cloud project, such as my-project-123',
    )
    .optional(),
  /** An Azure resource, by its name or its endpoint. */
  resource: z
    .string()
    .regex(
      /^([a-z\d][a-z\d-]{0,63}|https?:\/\/\S+)$/i,
      'expected the name of an Azure resource, or its https:// endpoint',
    )
    .optional(),
});

export const providerSettingsSchema = z.object({
  ...cloudSettingsSchema.shape,
  baseUrl: baseUrlSchema.optional(),
  wire: wireSchema.exclude(['local']).optional(),
  /** A value may hold `${NAME}` for a variable, and `${key}` for the provider's key. */
  headers: z.record(headerName, z.string()).optional(),
  /** A shell command that prints the key. It runs again when the server refuses what it printed. */
  keyCommand: z.string().trim().min(1).optional(),
  /** The folder in which `keyCommand` runs. */
  cwd: z.string().optional(),
});
export type ProviderSettings = z.infer<typeof providerSettingsSchema>;

export const settingsSchema = z.looseObject({
  model: modelNameSchema.optional(),
  effort: effortSchema.optional(),
  /** The mode of a new session in the window. */
  mode: modeSchema.optional(),
  /** Takes over after lasting rate limits or overload. */
  fallbackModel: modelNameSchema.optional(),
  /** Repairs edits that do not match. */
  repairModel: modelNameSchema.optional(),
  /** Reviews what auto mode would ask about. */
  reviewModel: modelNameSchema.optional(),
  /** Reads the request and the narration during a turn, and says when the work has left the request. */
  watchModel: modelNameSchema.optional(),
  /** Whether a warning only shows, is also told to the model, or pauses the turn. */
  warnings: z.enum(['show', 'tell', 'pause']).optional(),
  /** Whether a model names the sessions that are started in the window, and which. By default their own does. */
  titles: z.boolean().optional(),
  titleModel: modelNameSchema.optional(),
  providers: z.record(z.string(), providerSettingsSchema).optional(),
  webSearch: webSearchSettingsSchema.optional(),
  /** The model for search by meaning. A project's is ignored. */
  embeddings: embeddingsSettingsSchema.optional(),
  /** The built-in model runner: how many threads it uses, and how long an unused model stays in memory. */
  local: z
    .strictObject({ threads: z.int().positive().optional(), idleMinutes: z.number().positive().max(10_000).optional() })
    .optional(),
  permissions: z.strictObject({ allow: rules, ask: rules, deny: rules }).optional(),
  /** A turn pauses each time it has used this much more. */
  budget: z.strictObject({ steps: z.int().positive().optional(), cost: z.number().positive().optional() }).optional(),
  compaction: z
    .strictObject({
      /** Room is made at this share of the window, or at `cap` tokens if that comes first. */
      share: z.number().min(0.1).max(0.9).optional(),
      cap: z.int().min(1000).optional(),
      /** In the window, the summary is brought up to date after a long turn. */
      updateAfterLongTurns: z.boolean().optional(),
    })
    .optional(),
  /** How deep sub-agents may nest, where 0 turns them off, and how many may work at once. */
  agents: z
    .strictObject({ depth: z.int().min(0).max(5).optional(), running: z.int().min(1).max(64).optional() })
    .optional(),
  /** Each entry is checked by itself when it is loaded, so that a bad one costs only that server. */
  mcpServers: z.record(z.string(), z.unknown()).optional(),
  mcp: z
    .strictObject({
      /** How long a request waits for servers that have just started. */
      waitSeconds: z.number().min(0).max(600).optional(),
      /** Tools beyond this size are found by a search. */
      listedTokens: z.int().min(0).optional(),
      /** By server. Only the user's own settings count. */
      switches: z.record(z.string(), z.boolean()).optional(),
    })
    .optional(),
  languageServers: languageServersSchema.optional(),
  /** A new worktree gets a copy of the ignored files and folders with these names, and then `setUp` runs in it. */
  worktrees: z.strictObject({ copy: z.array(z.string().min(1)).optional(), setUp: z.string().optional() }).optional(),
  /** How many tasks may run at once. */
  tasks: z.strictObject({ running: z.int().min(1).max(32).optional() }).optional(),
  /** The proxy and the certificates. A project's is ignored. */
  network: networkSettingsSchema.optional(),
  /** Serving the page to a browser or phone. A project's is ignored. */
  web: webSettingsSchema.optional(),
  /** False switches memory off. A project's settings can only switch it off. */
  memory: z.boolean().optional(),
  exactEdits: z.boolean().optional(),
  /** How long a reply may stay silent before it is retried. */
  stallSeconds: z.number().positive().optional(),
  /** A program and its arguments, which may hold `{file}` and `{line}`. A project's is ignored. */
  editor: z.string().optional(),
  /** Turns on the sandbox for Windows, which is in alpha. A project's is ignored. */
  windowsSandbox: z.boolean().optional(),
  /** The ids of the containers that stand in for the sandbox where that cannot start. A project's are ignored. */
  containerSandbox: z
    .array(z.string(), 'expected a list of container ids, as `sightline doctor` names them')
    .optional(),
  theme: z.enum(['system', 'light', 'dark']).optional(),
  notifications: z.boolean().optional(),
  /** Whether a launch with no arguments opens the last windows again. A project's is ignored. */
  reopenWindows: z.boolean().optional(),
});
export type Settings = z.infer<typeof settingsSchema>;
