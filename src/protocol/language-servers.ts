// The settings of language servers, and the plain data that they give.
import { z } from 'zod';

const serverSettingsSchema = z.strictObject({
  /** With `false`, the server is off and the rest is kept. */
  enabled: z.boolean().optional(),
  command: z.string().trim().min(1).optional(),
  args: z.array(z.string()).optional(),
  extensions: z.array(z.string().regex(/^\.[^\s/\\*]+$/, 'expected the end of a file name, such as .rb')).optional(),
  /** The protocol's name for the language. By default it is the extension without its dot. */
  language: z.string().optional(),
  /** The names of the files that mark a folder in which the server starts. */
  roots: z.array(z.string().min(1)).optional(),
  env: z.record(z.string(), z.string()).optional(),
  initializationOptions: z.record(z.string(), z.unknown()).optional(),
  /** What the server is told when it asks for its configuration. */
  settings: z.record(z.string(), z.unknown()).optional(),
});
export type LanguageServerSettings = z.infer<typeof serverSettingsSchema>;

/** `false` switches off one server, or all of them. */
export const languageServersSchema = z.union([
  z.boolean(),
  z.record(z.string(), z.union([z.boolean(), serverSettingsSchema])),
]);

/** A path is relative to the workdir, with forward slashes, or absolute outside it. Lines and columns count from 1. */
export interface CodePlace {
  path: string;
  line: number;
  column: number;
}

export interface CodeError extends CodePlace {
  message: string;
  code?: string;
  /** The server's name in the settings, such as `typescript`. */
  server: string;
}

export interface LanguageServerState {
  name: string;
  extensions: string[];
  /** `idle` means that it is there, and starts when it is needed. */
  state: 'off' | 'missing' | 'untrusted' | 'unsandboxed' | 'idle' | 'starting' | 'running' | 'failed';
  /** The program that was found. */
  program?: string;
  /** Whole sentences that say why it does not run, and the way out. */
  problem?: string;
}

/** Something that the user should hear of once. */
export interface ServerTrouble {
  server: string;
  kind: 'missing' | 'untrusted' | 'unsandboxed' | 'slow' | 'crashed' | 'refused';
  /** Whole sentences, with the way out. */
  text: string;
}
