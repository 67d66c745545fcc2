import { Semaphore } from 'async-mutex';
import type { CodeIndex } from '../../code-index/code-index.ts';
import type { LanguageServers } from '../../language-servers/language-servers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { McpServers } from '../../mcp/servers.ts';
import type { Keys } from '../../models/keys.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Sandbox } from '../../safety/sandbox/sandbox.ts';
import type { Secrets } from '../../safety/secrets/secrets.ts';
import type { Permissions } from '../../settings/permissions.ts';
import type { SharedBrowser } from '../../tools/browser/shared-browser.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Terminals } from '../../workspace/shell/terminals.ts';
import type { Checkpointing } from '../calls/checkpointing.ts';

/** What the sessions that work in one folder share. */
export interface Workdir {
  root: string;
  home: string;
  ledger: Ledger;
  keys: Keys;
  permissions: Permissions;
  sandbox: Sandbox;
  secrets: Secrets;
  checkpoints: Checkpointing;
  lock: ReadWriteLock;
  tools: Tool[];
  terminals: Terminals;
  mcp: McpServers;
  languageServers: LanguageServers;
  browser: SharedBrowser;
  codeIndex: CodeIndex;
  /** The ports on which the agent's running commands listen. */
  ownPorts(): number[];
  /** What a child process gets: the login environment without provider keys. */
  environment(): Promise<Record<string, string>>;
  /** The user's settings as they are on disk now. Throws a Problem when they are malformed. */
  userSettings(): Settings;
  /** The same, with as much of the project's settings laid over them as `permissions` let apply, and any lent keys. */
  settings(permissions?: Permissions): Settings;
}

const mostReaders = 16;

/** Readers share it, a writer has it alone, and both are served in the order in which they came. */
export class ReadWriteLock {
  readonly #places = new Semaphore(mostReaders);

  /** Resolves to the release, which may be called more than once. */
  async acquire(access: Tool['access']): Promise<() => void> {
    if (access !== 'read' && access !== 'write') return () => {};
    const [, release] = await this.#places.acquire(access === 'write' ? mostReaders : 1);
    return release;
  }
}
