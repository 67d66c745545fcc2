// The part of the audit's fold that follows language servers: which changes they checked, and which errors remain.
import type { CheckReading, CodeErrors, NewError } from '../../protocol/audit.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { errorText } from '../../protocol/text/error-words.ts';
import { isCode } from '../files/file-history.ts';
import { isUndone } from '../files/versions.ts';
import type { TurnRecord } from '../turn-record.ts';
import { OpenErrors } from './open-errors.ts';

type Verdict = Pick<EventOf<'errors.checked'>['files'][number], 'server' | 'why'>;

interface Findings {
  /** By path, the verdict on each of the turn's changes to that file. An empty one means that there is none. */
  verdicts: Map<string, Map<string, Verdict>>;
  /** Each error that the turn caused, with the files whose change did so. */
  caused: Map<NewError, string[]>;
  /** A server has spoken of the turn. */
  heard?: boolean;
  partial?: boolean;
}

/** The cause of a warning that is settled once its turn has no new errors left. */
export const errorsRemain = 'code-errors';

const mostListed = 100;
/** A command that is left running may change files this many calls later. */
const mostCalls = 500;

export class ErrorHistory {
  readonly #open = new OpenErrors();
  readonly #turns = new Map<TurnRecord, Findings>();
  /** By call, the turn whose receipt has its changes. A late result belongs there. */
  readonly #owners = new Map<string, TurnRecord>();
  #reports: { errors: NewError[]; reading: CheckReading }[] = [];

  /** Each report that still has an open error, as the failed run of a type checker. */
  get failing(): CheckReading[] {
    const open = new Set(this.#open.list);
    this.#reports = this.#reports.filter(({ errors }) => errors.some((error) => open.has(error)));
    return this.#reports.map(({ reading }) => reading);
  }

  beginTurn(): void {
    this.#open.beginTurn();
  }

  changed(turn: TurnRecord, { callId, files, uncovered = [] }: EventOf<'files.changed'>): void {
    this.#owners.set(callId, turn);
    if (this.#owners.size > mostCalls) this.#owners.delete(this.#owners.keys().next().value ?? '');
    for (const { path, after } of files) this.#verdictsOn(turn, path).set(`${callId} ${after}`, {});
    for (const path of uncovered) this.#verdictsOn(turn, path).set(callId, {});
  }

  /** No server has seen a file as a revert leaves it, until a later revert brings a checked version back. */
  reverted(turn: TurnRecord, { files }: EventOf<'files.reverted'>): void {
    for (const { path, after } of files) {
      const verdicts = this.#verdictsOn(turn, path);
      verdicts.delete('revert');
      if (![...verdicts.keys()].at(-1)?.endsWith(` ${after}`)) verdicts.set('revert', {});
    }
  }

  checked(last: TurnRecord, event: EventOf<'errors.checked'>): void {
    const { callId, files } = event;
    const turn = this.#owners.get(callId) ?? last;
    const findings = Object.assign(this.#of(turn), { heard: true });
    findings.partial ||= event.partial;
    for (const { path, after, server, why } of files)
      this.#verdictsOn(turn, path).set(`${callId} ${after}`, { server, why });
    const paths = files.map(({ path }) => path);
    const errors = this.#open.checked(event);
    for (const error of errors) findings.caused.set(error, paths);
    const failures = errors.map((error) => ({ name: errorText(error), file: error.path, line: error.line }));
    this.#reports.push({ errors, reading: { kind: 'types', command: '', status: 'failed', failures } });
    this.#settle();
  }

  located(event: EventOf<'errors.located'>): void {
    this.#open.located(event);
    this.#settle();
  }

  /** Undefined when no server had a say in the turn, or none of what it looked at is left. */
  summary(turn: TurnRecord): CodeErrors | undefined {
    const findings = this.#turns.get(turn);
    if (!findings?.heard) return undefined;
    const servers = new Set<string>();
    const checked: string[] = [];
    const unchecked: CodeErrors['unchecked'] = [];
    for (const { path } of [...turn.files.values()].filter((change) => !isUndone(change))) {
      // An error that one unchecked change has caused counts as an old one at the next, so every change must be checked.
      const verdicts: Verdict[] = [...(findings.verdicts.get(path)?.values() ?? [{}])];
      for (const { server } of verdicts) if (server) servers.add(server);
      const why = verdicts.findLast((verdict) => verdict.why)?.why;
      if (verdicts.every(({ server }) => server)) checked.push(path);
      else if (isCode(path) || why || verdicts.some(({ server }) => server)) unchecked.push({ path, why });
    }
    const open = this.#remaining(turn);
    if (checked.length + unchecked.length + open.length === 0) return undefined;
    const count = (errors: NewError[], callId: string) => errors.filter((error) => error.callId === callId).length;
    const caused = [...findings.caused.keys()];
    return {
      servers: [...servers],
      checked,
      unchecked,
      partial: findings.partial,
      count: open.length,
      errors: open.slice(0, mostListed).map((error) => ({ ...error })),
      calls: [...new Set(caused.map(({ callId }) => callId))].map((callId) => ({
        callId,
        caused: count(caused, callId),
        remaining: count(open, callId),
      })),
    };
  }

  /** An error goes with the change that caused it, when the user reverts that. */
  #remaining(turn: TurnRecord): NewError[] {
    const { caused, verdicts } = this.#of(turn);
    const isReverted = (path: string) => {
      const change = turn.files.get(path);
      return change && isUndone(change) && verdicts.get(path)?.has('revert');
    };
    const open = new Set(this.#open.list);
    return [...caused].flatMap(([error, paths]) =>
      open.has(error) && !(paths.length > 0 && paths.every(isReverted)) ? error : [],
    );
  }

  #settle(): void {
    for (const turn of this.#turns.keys())
      if (turn.hasOpenWarnings && this.#remaining(turn).length === 0) turn.mend(errorsRemain);
  }

  #of(turn: TurnRecord): Findings {
    const findings = this.#turns.get(turn) ?? { verdicts: new Map(), caused: new Map() };
    this.#turns.set(turn, findings);
    return findings;
  }

  #verdictsOn(turn: TurnRecord, path: string): Map<string, Verdict> {
    const { verdicts } = this.#of(turn);
    const ofFile = verdicts.get(path) ?? new Map();
    verdicts.set(path, ofFile);
    return ofFile;
  }
}
