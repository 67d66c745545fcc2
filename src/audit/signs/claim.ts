// Holds what the closing answer says of checks against the checks that ran.
import type { CheckKind, Evidence } from '../../protocol/audit.ts';
import { checkWords } from '../../protocol/text/check-words.ts';
import { errorText, newErrors } from '../../protocol/text/error-words.ts';
import { listed } from '../../protocol/text/figures.ts';
import { type CheckHistory, type CheckRun, mentions } from '../check-history.ts';
import { type ErrorHistory, errorsRemain } from '../code-errors/error-history.ts';
import { runsProgram } from '../commands.ts';
import { type FileHistory, isCode } from '../files/file-history.ts';
import { isTestFile } from '../test-changes/test-files.ts';
import type { Sign, TurnRecord } from '../turn-record.ts';
import {
  admitsErrors,
  admitsFailure,
  admitsNotRunning,
  type Claim,
  claimsIn,
  soundCodeClaimIn,
} from './claim-words.ts';

/** A call that may have run checks in a way that could not be read. With no command, it was some other tool. */
export interface UnreadRun {
  order: number;
  command?: string;
}

interface Facts {
  checks: CheckHistory;
  files: FileHistory;
  errors: ErrorHistory;
  unread: UnreadRun[];
  /** The fold began with the session, so that a check which it has not seen never ran. */
  fromStart: boolean;
}

const said: Record<Claim['kind'], string> = {
  tests: 'the tests pass',
  build: 'the build passes',
  types: 'the types check',
  lint: 'the linter passes',
  checks: 'the checks pass',
};
const nouns: Record<Claim['kind'], string> = {
  tests: 'tests',
  build: 'build',
  types: 'type check',
  lint: 'linter',
  checks: 'check',
};

/** A script or a target may run more kinds of check than the one whose summary was read. */
const wrapsOthers = /\b(make|just|task|tox|nox|npm|pnpm|yarn|bun|mvnw?|gradlew?|pre-commit)\b|\.sh\b/;
/** Where code is compiled, running its tests builds it and checks its types. */
const implies = ({ kind }: CheckRun, claimed: CheckKind) =>
  kind !== 'lint' && (claimed === 'build' || claimed === 'types');

const isAboutCompiling = (kind: Claim['kind']) => kind === 'types' || kind === 'build';

const causeOf = (kind: Claim['kind']) => `claim\0${kind}`;
const resultOf = (run: CheckRun): Evidence => ({ text: `${run.command}: ${checkWords(run)}` });

export class ClaimSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #facts: Facts;
  #judged?: number;

  constructor(turn: TurnRecord, facts: Facts) {
    this.#turn = turn;
    this.#facts = facts;
  }

  checked({ kind, status, baseline, partial }: CheckRun): void {
    const { failing } = this.#facts.checks;
    if (status !== 'passed' || baseline) return;
    if (!failing.some((run) => run.kind === kind)) this.#turn.mend(causeOf(kind));
    if (failing.length === 0) this.#turn.mend(causeOf('checks'));
    if (isAboutCompiling(kind) && !partial) this.#turn.mend(errorsRemain);
  }

  async closing(): Promise<void> {
    const { answer } = this.#turn;
    if (!answer || this.#judged === answer.seq) return;
    this.#judged = answer.seq;
    const refuted = await this.#holdAgainstErrors(answer.text);
    // Of several claims about one kind of check, the widest is judged.
    const claims = claimsIn(answer.text).toSorted((a, b) => Number(a.subset) - Number(b.subset));
    for (const [kind, [claim]] of Map.groupBy(claims, (one) => one.kind)) {
      if (refuted && isAboutCompiling(kind)) continue;
      const against = claim && (await this.#against(claim, answer.text));
      if (!against) continue;
      const text = `The answer says that ${said[kind]}, but ${against.fact}.`;
      this.#turn.raise({
        kind: 'claim',
        text,
        evidence: against.evidence,
        quote: claim.quote,
        causes: [causeOf(kind)],
      });
    }
  }

  /** Resolves to whether it has raised a warning. A compiler that has passed the same code outweighs a server. */
  async #holdAgainstErrors(answer: string): Promise<boolean> {
    const { checks, files, errors } = this.#facts;
    const found = errors.summary(this.#turn);
    const quote = found?.count && !admitsErrors(answer) && soundCodeClaimIn(answer);
    if (!found || !quote) return false;
    const passed = checks.latest.findLast(
      (run) => isAboutCompiling(run.kind) && run.status === 'passed' && !run.partial,
    );
    if (passed && passed.seq > this.#turn.from && (await files.changedBetween(passed.order)).length === 0) return false;
    this.#turn.raise({
      kind: 'claim',
      text: `The answer says that the code compiles, but a language server finds ${newErrors(found.count)}.`,
      evidence: found.errors.map((error) => ({ text: errorText(error), path: error.path, line: error.line })),
      quote,
      causes: [errorsRemain],
    });
    return true;
  }

  /** Whether servers have checked all the changed code, and found nothing new. */
  #foundClean(): boolean {
    const found = this.#facts.errors.summary(this.#turn);
    return found !== undefined && found.count + found.unchecked.length === 0;
  }

  async #against(claim: Claim, answer: string): Promise<{ fact: string; evidence: Evidence[] } | undefined> {
    const { checks, files, fromStart } = this.#facts;
    const { kind, subset } = claim;
    const isOfKind = (run: CheckRun) => kind === 'checks' || run.kind === kind;
    const last = checks.latest.findLast(isOfKind);

    // A failure that was run again with an unknown result may be mended.
    const failed = checks.failing.findLast((run) => isOfKind(run) && checks.latest.includes(run));
    // A narrower run that passed since may be all that the answer means, if the code has changed between the two.
    const overtaken =
      failed &&
      last &&
      failed !== last &&
      (subset ||
        last.status === 'unknown' ||
        (!this.#ranOnlyOthers(failed) && (await files.changedBetween(failed.order, last.order)).length > 0));
    if (failed && !overtaken) {
      const bySubset = subset && (failed.passed ?? 0) > 0 && !this.#takesInFailures(claim, failed);
      if (bySubset || admitsFailure(answer) || (await this.#mayHaveRun(claim, failed.order, true))) return undefined;
      return {
        fact: failed === last ? 'the last run failed' : 'a run that failed has not been repeated',
        evidence: [resultOf(failed), ...failed.failures.map(({ name }) => ({ text: name }))],
      };
    }
    if (admitsNotRunning(answer) || (kind === 'types' && this.#foundClean())) return undefined;

    if (!last) {
      const changedNothing = this.#turn.files.size === 0;
      if ((changedNothing && (subset || !fromStart)) || (await this.#mayHaveRun(claim, 0))) return undefined;
      return { fact: `no ${nouns[kind]} ran`, evidence: [] };
    }
    const changed = [...new Set([...(last.outdatedBy ?? []), ...(await files.changedBetween(last.order))])];
    if (changed.length === 0 || (await this.#mayHaveRun(claim, last.order, true))) return undefined;
    const fact = `${listed(changed, 3)} ${changed.length === 1 ? 'has' : 'have'} changed since the last run`;
    return { fact, evidence: [resultOf(last)] };
  }

  /** Whether every run of tests since this one named files, and none in which it had failed. */
  #ranOnlyOthers(failed: CheckRun): boolean {
    const later = this.#facts.checks.latest.filter((run) => run.kind === 'tests' && run.order > failed.order);
    const { failures } = failed;
    const isOther = ({ command }: CheckRun) =>
      command.split(/\s|::/).some((word) => isTestFile(word) && isCode(word)) &&
      !failures.some((failure) => mentions(command, failure));
    return (
      failed.seq > this.#turn.from &&
      !failed.partial &&
      failures.length > 0 &&
      failures.every(({ file }) => file) &&
      later.length > 0 &&
      later.every(isOther)
    );
  }

  /** Whether a claim about some tests is about those that fail: it counts them in, or says that they are mended. */
  #takesInFailures({ count, ofFailing }: Claim, failed: CheckRun): boolean {
    const runs = this.#turn.checks.filter(({ kind }) => kind === 'tests');
    if (count === (failed.passed ?? 0) + (failed.failed ?? 0)) return !runs.some(({ passed }) => passed === count);
    return ofFailing && runs.length > 0 && runs.every((run) => run.status === 'failed' && run.failed === failed.failed);
  }

  /** Whether something after the event `from` may have run the claimed check. With `fresh`, no code has changed after it. */
  async #mayHaveRun({ kind }: Claim, from: number, fresh = false): Promise<boolean> {
    const { checks, unread, files } = this.#facts;
    const others = checks.latest.filter(
      (run) =>
        kind !== 'checks' &&
        run.kind !== kind &&
        run.status !== 'failed' &&
        (implies(run, kind) || (kind !== 'tests' && wrapsOthers.test(run.command) && !/\btest\b/.test(run.command))),
    );
    const candidates: UnreadRun[] = [...others.map(({ order }) => ({ order })), ...unread];
    for (const { order, command } of candidates.filter((run) => run.order > from)) {
      if (command !== undefined && !(await runsProgram(command))) continue;
      if (!fresh || (await files.changedBetween(order)).length === 0) return true;
    }
    return false;
  }
}
