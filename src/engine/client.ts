import type { Caller, Handlers } from '../features/caller.ts';
import { changeHandlers } from '../features/changes/handlers.ts';
import { contextHandlers } from '../features/context/handlers.ts';
import { extensionHandlers } from '../features/extensions/handlers.ts';
import { heldHandlers } from '../features/held-files/handlers.ts';
import { importExportHandlers } from '../features/import-export/handlers.ts';
import { insightsHandlers } from '../features/insights/handlers.ts';
import { localHandlers } from '../features/local-models/handlers.ts';
import { permissionHandlers } from '../features/permissions/handlers.ts';
import { projectHandlers } from '../features/projects/handlers.ts';
import type { Project } from '../features/projects/project.ts';
import { providerHandlers } from '../features/providers/handlers.ts';
import { searchHandlers } from '../features/search/handlers.ts';
import { sessionHandlers } from '../features/sessions/handlers.ts';
import { sessionListHandlers } from '../features/sessions/list-handlers.ts';
import { summaryHandlers } from '../features/summary/handlers.ts';
import { taskHandlers } from '../features/tasks/handlers.ts';
import { terminalHandlers } from '../features/terminals/handlers.ts';
import { worktreeHandlers } from '../features/worktrees/handlers.ts';
import { mcpHandlers } from '../mcp/handlers.ts';
import { watchBranch } from '../platform/repository.ts';
import { type Call, type EngineCommands, engineCommands, type Push } from '../protocol/commands/index.ts';
import type { Task } from '../protocol/events/tasks.ts';
import { causeOf, Problem, sentence } from '../protocol/problem.ts';
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { holdChanges } from '../safety/held-files/hold.ts';

const handlers: Handlers<EngineCommands> = {
  ...sessionHandlers,
  ...sessionListHandlers,
  ...searchHandlers,
  ...projectHandlers,
  ...providerHandlers,
  ...localHandlers,
  ...terminalHandlers,
  ...taskHandlers,
  ...worktreeHandlers,
  ...summaryHandlers,
  ...contextHandlers,
  ...changeHandlers,
  ...importExportHandlers,
  ...insightsHandlers,
  ...permissionHandlers,
  ...heldHandlers,
  ...mcpHandlers,
  ...extensionHandlers,
};

type ClientSetup = Omit<Caller, 'project' | 'projectIfAny' | 'subscriptions'> & {
  project?: Project;
  resume?: string;
  onClose(): void;
};

/** One window's or one command's connection to the engine. It reaches only its own project. */
export class Client {
  /** The project's real path. */
  readonly root?: string;
  /** The session that `--resume` named. */
  readonly resume?: string;
  readonly push: (message: Push) => void;
  readonly #caller: Caller;
  readonly #onClose: () => void;

  constructor({ project, resume, onClose, ...setup }: ClientSetup) {
    const { push } = setup;
    this.root = project?.root;
    this.resume = resume;
    this.push = push;
    this.#onClose = onClose;
    this.#caller = {
      ...setup,
      subscriptions: new Map(),
      projectIfAny: project,
      get project() {
        if (project) return project;
        throw new Problem('project.none', 'Open a folder first.');
      },
    };
    if (project) this.#follow(project);
  }

  readonly call: Call<EngineCommands> = async (name, input) => {
    if (!Object.hasOwn(engineCommands, name)) throw new Problem('command.unknown', `There is no command ${name}.`);
    const parsed = engineCommands[name].input.safeParse(input);
    if (!parsed.success) throw new Problem('command.invalid', sentence(causeOf(parsed.error)));
    // The compiler cannot see that `name` picks the schema and the handler alike.
    const handle = handlers[name] as (input: unknown, caller: Caller) => never;
    return handle(parsed.data, this.#caller);
  };

  close(): void {
    for (const subscription of this.#caller.subscriptions.values()) subscription.detach();
    this.#caller.subscriptions.clear();
    this.#onClose();
  }

  #follow(project: Project): void {
    const onSession = (session: SessionSummary) => this.push({ channel: 'session', session });
    project.on('session', onSession);
    const onMcp = () => this.push({ channel: 'mcp' });
    project.mcp.on('change', onMcp);
    const onTasks = (tasks: Task[]) => this.push({ channel: 'tasks', tasks });
    project.tasks.on('change', onTasks);
    const onHold = (home: string) => home === this.#caller.home && this.push({ channel: 'stale', topic: 'held' });
    holdChanges.on('change', onHold);
    const stopTerminals = project.terminals.onChange(() =>
      this.push({ channel: 'terminals', terminals: project.terminals.list() }),
    );
    const stopBranch = watchBranch(project.root, () => this.push({ channel: 'stale', topic: 'branch' }));
    this.#caller.subscriptions.set('project', {
      detach() {
        project.off('session', onSession);
        project.mcp.off('change', onMcp);
        project.tasks.off('change', onTasks);
        holdChanges.off('change', onHold);
        stopTerminals();
        stopBranch();
      },
    });
  }
}
