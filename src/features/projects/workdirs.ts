import { Checkpointing } from '../../agent/calls/checkpointing.ts';
import { isMemoryOn } from '../../agent/memory/switch.ts';
import type { Workdir } from '../../agent/session/workdir.ts';
import { ReadWriteLock } from '../../agent/session/workdir.ts';
import { CodeIndex } from '../../code-index/code-index.ts';
import { IndexProcess } from '../../code-index/index-process.ts';
import { WorkdirServers } from '../../language-servers/servers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { McpServers } from '../../mcp/servers.ts';
import { MemoryStore } from '../../memory/store.ts';
import { headerKeyVariables } from '../../models/accounts/headers.ts';
import { embedderOf } from '../../models/embeddings/choice.ts';
import type { Keys } from '../../models/keys.ts';
import { isIdleCloud, keyVariables, providers } from '../../models/providers.ts';
import { searchKeyVariable, searchServices } from '../../models/web-search/services.ts';
import { ifPossible } from '../../protocol/problem.ts';
import type { Settings } from '../../protocol/settings.ts';
import { holdOf } from '../../safety/held-files/hold.ts';
import { holdsScripts } from '../../safety/held-files/unseen-code.ts';
import { ContainerDeclaration } from '../../safety/sandbox/container.ts';
import { Sandbox } from '../../safety/sandbox/sandbox.ts';
import { Secrets } from '../../safety/secrets/secrets.ts';
import { Permissions } from '../../settings/permissions.ts';
import type { UserSettings } from '../../settings/user-settings.ts';
import { SharedBrowser } from '../../tools/browser/shared-browser.ts';
import { builtInTools } from '../../tools/built-in.ts';
import { Terminals } from '../../workspace/shell/terminals.ts';
import { Loans } from '../lent-keys/loans.ts';
import { isSightlines } from '../preview/sightline-servers.ts';
import { earlierSessions } from '../search/earlier-sessions.ts';

/** What all projects share. */
export interface Stores {
  home: string;
  ledger: Ledger;
  keys: Keys;
  settings: UserSettings;
}

type OwnWorkdir = Workdir & { languageServers: WorkdirServers };

/** A workdir for a project's folder and for each of its worktrees. They share its permissions and its terminals. */
export class Workdirs {
  readonly terminals: Terminals;
  readonly mcp: McpServers;
  readonly declaration: ContainerDeclaration;
  readonly loans: Loans;
  readonly browser: SharedBrowser;
  readonly indexProcess = new IndexProcess();
  isClosed = false;
  readonly #project: string;
  readonly #stores: Stores;
  readonly #permissions: Permissions;
  readonly #workdirs = new Map<string, OwnWorkdir>();
  readonly #keyVariables = new Set(keyVariables);

  constructor(root: string, stores: Stores) {
    this.#project = root;
    this.#stores = stores;
    this.loans = new Loans(stores.keys);
    this.declaration = new ContainerDeclaration(stores.settings);
    this.#permissions = new Permissions({ root, home: stores.home });
    this.terminals = new Terminals({ root, hiddenVariables: () => this.#withheldVariables() });
    this.browser = new SharedBrowser({
      servers: () => this.terminals.listeners(),
      isSightlines: (url) => isSightlines(url, stores),
    });
    this.mcp = new McpServers({
      root,
      home: stores.home,
      keys: stores.keys,
      environment: () => this.terminals.environment(),
      trusted: () =>
        this.#permissions.heldBy(this.#permissions.clients.shared).trustState().trusted &&
        !holdsScripts({ root, home: stores.home }),
      userSettings: () => stores.settings.read(),
    });
  }

  at(folder: string): Workdir {
    const workdir = this.#workdirs.get(folder) ?? this.#build(folder);
    this.#workdirs.set(folder, workdir);
    return workdir;
  }

  forgetSandboxStatus(): void {
    for (const { sandbox } of this.#workdirs.values()) sandbox.forgetStatus();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.loans.end(() => true);
    await Promise.all([...this.#workdirs.values()].map(({ checkpoints }) => checkpoints.close()));
    await Promise.all([...this.#workdirs.values()].map(({ languageServers }) => languageServers.close()));
    await Promise.all([this.terminals.dispose(), this.mcp.close(), this.indexProcess.close()]);
    await Promise.all([...this.#workdirs.values()].map(({ sandbox }) => sandbox.dispose()));
    await Promise.all([...this.#workdirs.values()].map((workdir) => holdOf(workdir).close()));
  }

  #settingsIfSound(): Settings | undefined {
    return ifPossible(() => this.#permissions.settingsInForce(this.#stores.settings.read()));
  }

  /** A header's variable is never removed, since a key whose header has gone may still work. */
  #secretVariables(inForce: Settings | undefined): string[] {
    const own = ifPossible(() => this.#stores.settings.read()) ?? {};
    for (const name of headerKeyVariables(own)) this.#keyVariables.add(name);
    const ofSearch = searchKeyVariable(inForce?.webSearch);
    return [...this.#keyVariables, ...(ofSearch ? [ofSearch] : [])];
  }

  /** Every redaction asks for these. The project's settings are slow to read, and matter only for a search key. */
  #ownKeys(): string[] {
    const hasSearchKey = Object.values(searchServices).some(
      ({ keyVariable }) => keyVariable && process.env[keyVariable],
    );
    return this.#stores.keys.known(this.#secretVariables(hasSearchKey ? this.#settingsIfSound() : undefined));
  }

  /** The project's own tests may need the key of a cloud that Sightline does not use. It is still hidden in output. */
  #withheldVariables(): string[] {
    const settings = this.#settingsIfSound();
    const secret = this.#secretVariables(settings);
    if (!settings) return secret;
    const ofIdle = providers.flatMap((provider) => (isIdleCloud(provider, settings) ? provider.keyVariables : []));
    const ofHeaders = headerKeyVariables(settings);
    return secret.filter((name) => !ofIdle.includes(name) || ofHeaders.includes(name));
  }

  /** The deny rules that every session has: the stored ones, and those of enforced memories. */
  async #standingDenials(): Promise<string[]> {
    const { home, settings } = this.#stores;
    const { memories } = await new MemoryStore(home, this.#project).read();
    const remembered = memories.flatMap(({ state, enforced }) => (state === 'kept' && enforced?.rules) || []);
    const { deny } = this.#permissions.rules(settings.read());
    return remembered.length > 0 && isMemoryOn(this.at(this.#project)) ? [...deny, ...remembered] : deny;
  }

  #build(root: string): OwnWorkdir {
    const { home, ledger, keys, settings } = this.#stores;
    const permissions = this.#permissions;
    const secrets = new Secrets({ root, project: this.#project, home, ownKeys: () => this.#ownKeys() });
    const chosenOnWindows = () => settings.read().windowsSandbox === true;
    const sandbox = new Sandbox({
      root,
      home,
      secrets,
      chosenOnWindows,
      declaration: this.declaration,
      environment: () => this.terminals.environment(),
    });
    const codeIndex = new CodeIndex({ root, project: this.#project, home }, this.indexProcess, {
      deny: () => this.#standingDenials(),
      secretValues: () => secrets.knownValues(),
      embedder: () => embedderOf(home, keys),
    });
    return {
      root,
      home,
      ledger,
      keys,
      permissions,
      sandbox,
      secrets,
      checkpoints: new Checkpointing({ root, home, terminals: this.terminals }),
      terminals: this.terminals,
      mcp: this.mcp,
      languageServers: new WorkdirServers({
        root,
        home,
        project: this.#project,
        sandbox,
        secrets,
        environment: () => this.terminals.environment(),
        trusted: () => permissions.trustState().trusted,
        userSettings: () => settings.read(),
        settings: () => permissions.settingsInForce(settings.read()),
      }),
      browser: this.browser,
      codeIndex,
      lock: new ReadWriteLock(),
      tools: builtInTools({
        ledger,
        codeIndex,
        earlier: earlierSessions(home, this.#project),
        terminals: this.terminals,
        sandbox,
        secrets,
      }),
      ownPorts: () => this.terminals.list().flatMap(({ sessionId, ports }) => (sessionId ? ports : [])),
      environment: () => this.terminals.environment(),
      userSettings: () => settings.read(),
      settings: (held = permissions) => {
        const user = settings.read();
        return this.loans.over(held.settingsInForce(user), user);
      },
    };
  }
}
