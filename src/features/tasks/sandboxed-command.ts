// Runs a command of the user's, a check or a set-up, with the rights that an agent's command has in auto mode.
import { once } from 'node:events';
import { prompt } from '../../platform/prompt-files.ts';
import type { Mode } from '../../protocol/events/approvals.ts';
import type { CheckResult } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { guardCommand } from '../../safety/held-files/guard.ts';
import { registryOf } from '../../safety/policy/hosts.ts';
import { judge } from '../../safety/policy/policy.ts';
import { deniedPaths, type Rules } from '../../safety/policy/rules.ts';
import type { Sandbox } from '../../safety/sandbox/sandbox.ts';
import { missedTokens } from '../../safety/secrets/forge-tokens.ts';
import type { Secrets } from '../../safety/secrets/secrets.ts';
import type { Terminal } from '../../workspace/shell/terminal.ts';
import type { Terminals } from '../../workspace/shell/terminals.ts';

interface CommandScope {
  sessionId: string;
  root: string;
  home: string;
  mode: Mode;
  rules: Rules;
  sandbox: Sandbox;
  secrets: Secrets;
  terminals: Terminals;
}

export interface Command {
  command: string;
  seconds: number;
  signal: AbortSignal;
  /** It may reach the public package registries, unless a rule denies them. */
  installs?: boolean;
}

const kept = { head: 2000, tail: 8000 };

/** A check needs the sandbox, since it runs code that an agent wrote while nobody is there to approve it. */
export async function expectSandbox(sandbox: Sandbox, mode: Mode): Promise<void> {
  const status = await sandbox.status();
  if (status.available || mode === 'full' || (await sandbox.isContainer())) return;
  throw new Problem(
    'check.unsandboxed',
    `Checks run in the sandbox, or without one under --mode full. ${sandbox.explainAbsence(status.problem)}`,
  );
}

/** Throws the signal's reason once the command has been stopped. */
export async function runSandboxed(
  scope: CommandScope,
  { command, seconds, signal, installs }: Command,
): Promise<CheckResult> {
  const { sessionId, root, home, mode, rules, sandbox, terminals } = scope;
  const refused = new Set<string>();
  const mayConnect = async (host: string, port?: number) => {
    const { verdict } = await judge({ type: 'connect', host, port }, { mode, root, home, rules, sandboxed: true });
    const allowed = verdict === 'allow' || (verdict === 'ask' && installs === true && registryOf(host) !== undefined);
    if (!allowed) refused.add(host);
    return allowed;
  };
  const rights = { level: 'project', secrets: false, denied: await deniedPaths(rules, root) } as const;
  const inContainer = (await sandbox.isContainer()) || undefined;
  const setup = await sandbox.prepareCommand(rights, { projectEnvironment: true });
  const { host, env } = setup;
  const guardNotes = await guardCommand({ ...setup, root, home, sessionId, mode, sandbox });
  signal.throwIfAborted();
  // With CI set, test runners run once instead of watching.
  const terminal = await terminals.run(host, {
    sessionId,
    cwd: root,
    command,
    env: { ...env, CI: 'true' },
    mayConnect,
  });
  const inTime = await ended(terminal, seconds, signal);
  await terminal.stop();
  const { head, cut, status } = await terminal.report();
  const notes = await guardNotes();
  signal.throwIfAborted();

  const printed = (await scope.secrets.redactor())(cut ? `${head}\n…\n${cut.tail}` : head);
  const long = printed.length > kept.head + kept.tail;
  const output = prompt('tasks', 'output', {
    printed: long ? `${printed.slice(0, kept.head)}\n…\n${printed.slice(-kept.tail)}` : printed,
    refused: [...refused].join(', '),
    tokens: missedTokens(setup.withheldTokens, printed.split('\n')),
    notes: notes.join('\n'),
  });
  const { exitCode } = status;
  const outcome = !inTime ? `stopped after ${seconds} s` : exitCode === undefined ? 'killed' : `exit ${exitCode}`;
  const own = inTime ? exitCode : undefined;
  return { passed: own === 0, outcome, exitCode: own, output: output.replace(/^\n+/, '').toWellFormed(), inContainer };
}

async function ended(terminal: Terminal, seconds: number, signal: AbortSignal): Promise<boolean> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  const over = AbortSignal.any([signal, late.signal]);
  while (terminal.status.state === 'running' && !over.aborted) {
    await once(terminal, 'change', { signal: over }).catch(() => {});
  }
  clearTimeout(timer);
  return !over.aborted;
}
