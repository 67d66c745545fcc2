import fs from 'node:fs';
import path from 'node:path';
import { borrowedIn } from '../../models/accounts/borrowed.ts';
import { findProvider } from '../../models/providers.ts';
import { currentBranch } from '../../platform/git.ts';
import { settlesWithin } from '../../platform/login-environment.ts';
import type { projectCommands } from '../../protocol/commands/project.ts';
import { providerOf } from '../../protocol/events/models.ts';
import { describeProblem, Problem, type ProblemData } from '../../protocol/problem.ts';
import { isRemote } from '../../protocol/remote.ts';
import type { Settings } from '../../protocol/settings.ts';
import { projectLabel } from '../../protocol/text/project-label.ts';
import { type Caller, type Handlers, subscribe } from '../caller.ts';
import { newSessionConfig } from '../sessions/session-config.ts';
import { activityOf } from './activity.ts';

/** Reads as far as it can, since a window must open even when the settings are malformed. */
export function tolerantSettings({ settings, projectIfAny }: Caller) {
  const result: { user: Settings; merged: Settings; problem?: ProblemData } = { user: {}, merged: {} };
  try {
    result.merged = result.user = settings.read();
    result.merged = projectIfAny?.workdir.settings() ?? result.user;
    projectIfAny?.workdir.permissions.rules(result.user);
  } catch (error) {
    result.problem = describeProblem(error);
  }
  return result;
}

/** How long a window's first frame may wait for the shell's profile. */
const profileMs = 300;

const newConfig = (caller: Caller) => newSessionConfig(tolerantSettings(caller).merged, caller.keys, caller.options);

export const projectHandlers: Handlers<typeof projectCommands> = {
  'link.describe': (_, { project, resume }) => ({ root: project.root, resume }),

  'project.close': ({ interrupt = false }, { project, leaveProject }) => leaveProject(project, interrupt),

  'project.activity': (_, { project, ledger }) => activityOf(project, ledger),

  'projects.open'(_, caller) {
    subscribe(caller, 'projects', { detach() {} });
    return [...caller.projects.values()].map(({ id, root }) => ({ id, root }));
  },

  async 'project.describe'({ promptly }, caller) {
    const { root, workdir } = caller.project;
    // Only a window that is opening asks promptly.
    if (promptly) workdir.codeIndex.warm();
    const isNamed = caller.options.model ?? tolerantSettings(caller).merged.model;
    const isLate = promptly && !isNamed && !(await settlesWithin(profileMs));
    const [branch, config] = await Promise.all([currentBranch(root), isLate ? undefined : newConfig(caller)]);
    return { project: { root, name: path.basename(root), branch }, config };
  },

  'project.config': (_, caller) => newConfig(caller),

  'projects.recent': (_, { ledger }) =>
    ledger.recentProjects().map((project) => ({
      ...project,
      name: projectLabel(project.root),
      missing: !isRemote(project.root) && !fs.existsSync(project.root),
    })),

  'projects.noteOpened': ({ root }, { ledger }) => ledger.noteProjectOpened(root),

  'settings.read'(_, caller) {
    const { user, merged, problem } = tolerantSettings(caller);
    // Settings would show a lent search service as the project's own choice.
    const inForce = borrowedIn(merged.webSearch) ? { ...merged, webSearch: user.webSearch } : merged;
    return { settings: user, inForce, file: caller.settings.file, problem };
  },

  'settings.check'(_, caller) {
    const { problem, merged } = tolerantSettings(caller);
    if (problem) throw new Problem(problem.code, problem.message);
    if (caller.options.model) findProvider(providerOf(caller.options.model), merged);
  },

  'settings.write'({ path: field, value }, { settings, broadcast }) {
    settings.write(field, value);
    broadcast({ channel: 'stale', topic: 'settings' });
    if (field[0] === 'providers') broadcast({ channel: 'stale', topic: 'providers' });
  },

  'view.load': (_, { ledger, project }) => ledger.viewState(project.root),

  'view.save': ({ key, value }, { ledger, project }) => ledger.saveViewState(project.root, key, value),

  'view.loadAt': ({ root }, { ledger }) => ledger.viewState(root),

  'view.saveAt': ({ root, key, value }, { ledger }) => ledger.saveViewState(root, key, value),
};
