// What a call would do, in the terms that the policy judges. All paths are real and absolute.

export type Action =
  /** Touches nothing outside the session. */
  | { type: 'none' }
  | { type: 'read'; paths: string[] }
  /** `review` says why the user must see this edit whatever the mode. */
  | { type: 'edit'; paths: string[]; review?: string }
  /**
   * The model may ask for one command to run outside the sandbox, or with secret files unmasked. It starts in
   * `directory`, or else at the project's root.
   */
  | { type: 'shell'; command: string; directory?: string; needs?: 'unsandboxed' | 'secrets' }
  /** Text typed into a running command, which holds `rights`. */
  | { type: 'input'; text: string; command: string; rights: Rights }
  /**
   * An `unresolved` name is one that only a proxy can look up, so it counts as a private address. `page` is set when the
   * browser would fetch it, and `lasting` when a yes will hold for that page from then on.
   */
  | {
      type: 'fetch';
      url: string;
      privateAddress: boolean;
      unresolved?: boolean;
      page?: 'own-server' | 'other';
      lasting?: true;
    }
  /** One of the `browser` tool's actions. Each origin that the page then wants to reach is judged as a fetch. */
  | { type: 'browser'; act: string; subject: string }
  /** A web search. `by` names the provider or service at `url` that gets the query. */
  | { type: 'search'; query: string; by: string; url: string }
  /** A sandboxed command wants to connect to a host, or to a port of this computer. */
  | { type: 'connect'; host: string; port?: number }
  /**
   * Sandboxed git wants the user's credentials to be used for it. `target` is the remote's address, or the signing
   * program. `covered` means that the rights of `command` include this use, so that only a rule can still stop it.
   */
  | { type: 'credentials'; use: CredentialUse; target: string; host?: string; command: string; covered: boolean }
  | { type: 'mcp'; server: string; tool: string; args: Record<string, unknown>; readOnly: boolean };

export type CredentialUse = 'push' | 'fetch' | 'sign';

/** What a command may touch. */
export interface Rights {
  /**
   * `read-only` writes only to temporary folders. `project` adds the project, less its protected files, and package
   * caches. `git` adds the repository's data, less its hooks and configuration. `open` leaves writes and network open.
   */
  level: 'read-only' | 'project' | 'git' | 'open';
  /** Secret files are unmasked. Only the user can grant this. */
  secrets: boolean;
  /** The container is the sandbox, so nothing holds the command to the rest of these. */
  inContainer?: boolean;
  /** At the `git` level, instruction files and agent settings are writable, since git may have to replace them. */
  checkout?: boolean;
  /** What the user has already agreed to have done with their own credentials, which the command never sees. */
  credentials?: CredentialUse[];
  /** What deny rules hold back, at every level. */
  denied?: { write: string[]; read: string[] };
}
