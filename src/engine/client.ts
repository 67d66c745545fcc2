import { auditHandlers } from '../features/audit/handlers.ts';
import { branchHandlers } from '../features/branches/handlers.ts';
import type { Caller, Handlers, Subscription } from '../features/caller.ts';
import { changeHandlers } from '../features/changes/handlers.ts';
import { chatGptHandlers } from '../features/chatgpt/handlers.ts';
import { codeSearchHandlers } from '../features/code-search/handlers.ts';
import { contextHandlers } from '../features/context/handlers.ts';
import { deviceHandlers } from '../features/devices/handlers.ts';
import { doctorHandlers } from '../features/doctor/handlers.ts';
import { extensionHandlers } from '../features/extensions/handlers.ts';
import { fileHandlers } from '../features/files/handlers.ts';
import { forgeHandlers } from '../features/forges/handlers.ts';
import { heldHandlers } from '../features/held-files/handlers.ts';
import { importExportHandlers } from '../features/import-export/handlers.ts';
import { insightsHandlers } from '../features/insights/handlers.ts';
import { issueHandlers } from '../features/issues/handlers.ts';
import { languageServerHandlers } from '../features/language-servers/handlers.ts';
import { lendingHandlers } from '../features/lent-keys/handlers.ts';
import { embeddingsHandlers } from '../features/local-models/embeddings.ts';
import { localHandlers } from '../features/local-models/handlers.ts';
import { memoryHandlers } from '../features/memory/handlers.ts';
import { networkHandlers } from '../features/network/handlers.ts';
import { holdContainer, permissionHandlers } from '../features/permissions/handlers.ts';
import { portHandlers } from '../features/ports/handlers.ts';
import { previewHandlers } from '../features/preview/handlers.ts';
import { projectHandlers } from '../features/projects/handlers.ts';
import type { Project } from '../features/projects/project.ts';
import { providerHandlers } from '../features/providers/handlers.ts';
import { pullRequestHandlers } from '../features/pull-requests/handlers.ts';
import { searchHandlers } from '../features/search/handlers.ts';
import { sessionHandlers } from '../features/sessions/handlers.ts';
import { summaryHandlers } from '../features/summary/handlers.ts';
import { takeoverHandlers } from '../features/takeover/handlers.ts';
import { withTakeover } from '../features/takeover/route.ts';
import { terminalsFor } from '../features/takeover/terminals.ts';
import { taskHandlers } from '../features/tasks/handlers.ts';
import { terminalHandlers } from '../features/terminals/handlers.ts';
import { webSearchHandlers } from '../features/web-search/handlers.ts';
import { worktreeHandlers } from '../features/worktrees/handlers.ts';
import { mcpHandlers } from '../mcp/handlers.ts';
import { watchBranch } from '../platform/repository.ts';
import { dispatcher } from '../protocol/commands/define.ts';
import { type EngineCommands, engineCommands, type Push } from '../protocol/commands/index.ts';
import type { EngineLink } from '../protocol/engine-link.ts';
import type { Task } from '../protocol/events/tasks.ts';
import { Problem } from '../protocol/problem.ts';
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { holdChanges } from '../safety/held-files/hold.ts';
import { type TrustToken, withTrust } from '../settings/client-trust.ts';

const handlers: Handlers<EngineCommands> = {
  ...sessionHandlers,
  ...takeoverHandlers,
  ...searchHandlers,
  ...projectHandlers,
  ...providerHandlers,
  ...lendingHandlers,
  ...webSearchHandlers,
  ...embeddingsHandlers,
  ...languageServerHandlers,
  ...chatGptHandlers,
  ...localHandlers,
  ...terminalHandlers,
  ...taskHandlers,
  ...worktreeHandlers,
  ...pullRequestHandlers,
  ...forgeHandlers,
  ...summaryHandlers,
  ...memoryHandlers,
  ...contextHandlers,
  ...changeHandlers,
  ...branchHandlers,
  ...issueHandlers,
  ...fileHandlers,
  ...codeSearchHandlers,
  ...auditHandlers,
  ...importExportHandlers,
  ...insightsHandlers,
  ...permissionHandlers,
  ...heldHandlers,
  ...mcpHandlers,
  ...extensionHandlers,
  ...networkHandlers,
  ...deviceHandlers,
  ...doctorHandlers,
  ...portHandlers,
  ...previewHandlers,
};
const dispatch = dispatcher(engineCommands, withTakeover(handlers));

type ClientSetup = Omit<Caller, 'project' | 'projectIfAny' | 'ledger' | 'subscriptions' | 'push'> & {
  project?: Project;
  openLedger(): Caller['ledger'];
  onClose(): void;
};

/** One client's link to an engine in the same process. */
export class Client implements EngineLink {
  readonly #listeners = new Set<(push: Push) => void>();
  readonly #caller: Caller;
  readonly #onClose: () => void;
  readonly #trust: TrustToken;

  constructor({ project, openLedger, onClose, ...setup }: ClientSetup) {
    this.#onClose = onClose;
    this.#caller = {
      ...setup,
      subscriptions: new Map(),
      push: (message) => this.push(message),
      projectIfAny: project,
      get project() {
        if (project) return project;
        throw new Problem('project.none', 'Open a folder first.');
      },
      get ledger() {
        return openLedger();
      },
    };
    if (project && setup.options.trust) {
      const { permissions } = project.workdir;
      this.#trust = permissions.trustForClient();
      this.#caller.subscriptions.set('trust', { detach: permissions.clients.enter(this.#trust) });
    }
    if (project) this.#caller.subscriptions.set('project', followProject(this.#caller));
    if (project && setup.options['container-sandbox'])
      this.#caller.subscriptions.set('container', holdContainer(this.#caller));
  }

  readonly call: EngineLink['call'] = (name, input) =>
    withTrust(this.#trust, () => dispatch(name, input, this.#caller)) as never;

  onPush(listener: (push: Push) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  push(message: Push): void {
    for (const listener of this.#listeners) listener(message);
  }

  /** A project has opened or closed. Only a client that has asked for `projects.open` is told. */
  hearOfProjects(): void {
    if (this.#caller.subscriptions.has('projects')) this.push({ channel: 'projects' });
  }

  close(): void {
    for (const subscription of this.#caller.subscriptions.values()) subscription.detach();
    this.#caller.subscriptions.clear();
    this.#onClose();
  }
}

/** Pushes the changes to a project that every one of its clients hears of without asking. */
function followProject({ project, home, push, relayed }: Caller): Subscription {
  const onSession = (session: SessionSummary) => push({ channel: 'session', session });
  project.on('session', onSession);
  const onMcp = () => push({ channel: 'mcp' });
  project.mcp.on('change', onMcp);
  const onTasks = (tasks: Task[]) => push({ channel: 'tasks', tasks });
  project.tasks.on('change', onTasks);
  const onHold = (changed: string) => changed === home && push({ channel: 'stale', topic: 'held' });
  holdChanges.on('change', onHold);
  const onTerminals = () => push({ channel: 'terminals', terminals: terminalsFor({ project, relayed }) });
  const stopTerminals = project.terminals.onChange(onTerminals);
  if (!relayed) project.followers.on('terminals', onTerminals);
  const stopBranch = watchBranch(project.root, () => push({ channel: 'stale', topic: 'branch' }));
  return {
    detach() {
      project.off('session', onSession);
      project.mcp.off('change', onMcp);
      project.tasks.off('change', onTasks);
      holdChanges.off('change', onHold);
      project.followers.off('terminals', onTerminals);
      stopTerminals();
      stopBranch();
    },
  };
}
