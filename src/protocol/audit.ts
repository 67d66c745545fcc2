// What a turn's facts come to: its checks, its warnings and its receipt. The engine works these out from the events.
import type { WarningKind } from './events/audit.ts';
import type { StoredError, UncheckedReason } from './events/code-errors.ts';
import type { ImageRef } from './events/conversation.ts';
import type { Usage } from './events/models.ts';

export type CheckKind = 'tests' | 'build' | 'types' | 'lint';

/** A test that failed, or an error that a compiler or a linter reported. */
export interface Failure {
  /** A test's name as its runner prints it, or an error's code and message. It holds no timing and no line number. */
  name: string;
  /** As the runner printed it, so it may be absolute, or relative to some folder of the project. */
  file?: string;
  line?: number;
}

/** One run of tests, a build, a type checker or a linter. */
export interface CheckReading {
  kind: CheckKind;
  /** The program whose summary was read, such as `pytest`. */
  runner?: string;
  /** The check's own part of the command line, with its variables and wrappers, but without pipes and redirects. */
  command: string;
  /** The folder that the command line had entered for it, as written there. */
  directory?: string;
  status: 'passed' | 'failed' | 'unknown';
  /** A count is absent unless the runner's output gives it. For a compiler or a linter, `failed` counts errors. */
  passed?: number;
  failed?: number;
  skipped?: number;
  failures: Failure[];
  /** The command names some tests, files or packages, and so may leave others out. */
  partial?: boolean;
  /** It failed, and the command line exited with 0 all the same. */
  hidden?: boolean;
  /** It ran while the agent's changes were put aside, as between `git stash` and `git stash pop`. */
  baseline?: boolean;
}

export interface Check extends CheckReading {
  /** The event that holds its result. */
  seq: number;
  /** Absent for a check that the user ran. */
  callId?: string;
  /** The whole command line. */
  line: string;
}

/** The last result of one check in a turn. */
export interface LastCheck extends Check {
  /** The code that has changed since it ran. */
  changedSince: string[];
  /** How many more tests it skipped than the first time that it ran. */
  newlySkipped: number;
}

/** A name, a line of code or a quotation that bears a warning out. */
export interface Evidence {
  text: string;
  path?: string;
  line?: number;
}

export interface Warning {
  /** It stays the same however often the session is folded. */
  id: string;
  kind: WarningKind;
  /** The fact, as a sentence. */
  text: string;
  evidence: Evidence[];
  /** The call that earned it. A warning about the answer has none. */
  callId?: string;
  /** The `model.replied` event of its step. `rewind.preview` and `rewind.apply` take it as their `seq`. */
  step: number;
  /** A warning is `settled` once its cause is mended, and `dismissed` once the user has said that it is fine. */
  standing: 'open' | 'settled' | 'dismissed';
  /** For a `claim`, the exact words of the answer that the facts do not bear out. */
  quote?: string;
  /** Set when a sub-agent earned it. `callId` and `step` are then those of the call that handed the work over. */
  subAgent?: { sessionId: string; title: string };
}

/** One call in the strip that shows a turn's course. */
export interface Mark {
  callId: string;
  /** Its `tool.called` event. */
  seq: number;
  kind: 'look' | 'change' | 'passed' | 'failed' | 'refused';
  /** Its narration. */
  text: string;
}

export interface ReceiptFile {
  path: string;
  change: 'added' | 'modified' | 'deleted';
  by: 'tool' | 'command';
  /** Lines. Both are absent when the contents are not known. */
  added?: number;
  removed?: number;
}

export interface ReceiptPin {
  text: string;
  /** An `unchecked` pin says nothing that code can hold against the calls. An `allowed` one was waived by the user. */
  standing: 'kept' | 'broken' | 'allowed' | 'unchecked';
  /** The files or commands that went against it. */
  subjects: string[];
}

/** A call that did not run, or a step of it that the sandbox stopped. */
export interface Refusal {
  callId: string;
  kind: 'blocked' | 'rejected';
  subject: string;
  why: string;
}

/** A picture that the `browser` tool took. */
export interface Screenshot {
  callId: string;
  image: ImageRef;
  /** Its page, and what was wrong there. */
  caption: string;
  /** The files that the turn changed after it was taken. */
  changedSince: string[];
}

/** An error that a language server found after a call's changes, and not before them. */
export interface NewError extends StoredError {
  callId: string;
}

/** What language servers made of a turn's changes. */
export interface CodeErrors {
  servers: string[];
  /** The changed files of which a server has checked every change, and the other changed code. */
  checked: string[];
  unchecked: { path: string; why?: UncheckedReason }[];
  /** Some of the files that use the changed code were not checked. */
  partial?: boolean;
  /** How many new errors remain, in any file, and the first hundred of them. */
  count: number;
  errors: NewError[];
  /** The calls that caused any, mended or not. */
  calls: { callId: string; caused: number; remaining: number }[];
}

export interface TurnAudit {
  /** Its `turn.started` event, and its last event so far. */
  from: number;
  through: number;
  startedAt: number;
  /** The beginning of its first message. */
  request: string;
  outcome: 'running' | 'completed' | 'interrupted' | 'failed';
  /** The `model.replied` event that holds its closing answer. */
  answer?: number;
  /** It changed a file, ran a command, took a screenshot, or has a refusal or a warning. Only then has it a receipt. */
  worked: boolean;
  /** The receipt's first line, such as "3 warnings · 4 files · 41 passed". */
  headline: string;
  /** The last calls in order, and the number of those before them. */
  course: Mark[];
  earlierCalls: number;
  files: ReceiptFile[];
  /** Every check, in the order in which they ran. */
  checks: Check[];
  /** Empty until the turn has ended. */
  lastChecks: LastCheck[];
  /** It has ended, with changes to code and no check. */
  unchecked: boolean;
  /** Absent when no language server had a say in it. */
  codeErrors?: CodeErrors;
  /** All that it raised, whatever their standing, in the order of their steps. */
  warnings: Warning[];
  /** The last one that it took. */
  screenshot?: Screenshot;
  pins: ReceiptPin[];
  refusals: Refusal[];
  /** The to-dos that were not done when it ended. */
  todos: string[];
  /** Sentences that say what could not be looked at, so that no warning is no proof. */
  gaps: string[];
  /** Some of its commands had the container for their sandbox. */
  inContainer?: boolean;
  steps: number;
  durationMs: number;
  /** With that of its sub-agents and side requests. */
  usage: Usage;
  /** The part of `usage` that the watching model took. */
  watchUsage?: Usage;
}
