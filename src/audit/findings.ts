// What the session's turns have changed and checked. It passes each new fact to the signs that watch for trouble.
import { describeProblem } from '../protocol/problem.ts';
import { CheckHistory, type CheckRun, supersedes } from './check-history.ts';
import { ErrorHistory } from './code-errors/error-history.ts';
import { addChange, FileHistory } from './files/file-history.ts';
import type { Change, Version, VersionReader } from './files/versions.ts';
import { ClaimSign, type UnreadRun } from './signs/claim.ts';
import { LeftOutSign } from './signs/left-out.ts';
import { PinsSign } from './signs/pins.ts';
import { SilencedSign } from './signs/silenced.ts';
import { StuckSign } from './signs/stuck.ts';
import { WeakenedSign } from './signs/weakened.ts';
import { type Call, type Sign, subjectsOf, type TurnRecord } from './turn-record.ts';

const mostUnread = 20;
/** No more ended turns than this are watched for what would settle their warnings. */
const mostWatched = 20;

export class Findings {
  readonly checks = new CheckHistory();
  readonly errors = new ErrorHistory();
  readonly files: FileHistory;
  readonly #versions: VersionReader;
  readonly #root: string;
  readonly #fromStart: boolean;
  readonly #unread: UnreadRun[] = [];
  /** Each changed file as it was last known. */
  readonly #known = new Map<string, Version | undefined>();
  #stuck?: StuckSign;
  #watched: { turn: TurnRecord; signs: Sign[] }[] = [];

  /** `fromStart` says that the first turn is the session's first. */
  constructor(versions: VersionReader, root: string, fromStart: boolean) {
    this.#root = root;
    this.files = new FileHistory(versions);
    this.#versions = versions;
    this.#fromStart = fromStart;
  }

  begin(turn: TurnRecord): void {
    const weakened = new WeakenedSign(turn, this.#versions);
    this.#stuck = new StuckSign(turn, weakened, this.#stuck);
    const { checks, files, errors } = this;
    errors.beginTurn();
    const facts = { checks, files, errors, unread: this.#unread, fromStart: this.#fromStart };
    const signs = [
      new PinsSign(turn, this.#versions, this.#root),
      weakened,
      new LeftOutSign(turn, weakened, this.#versions),
      this.#stuck,
      new SilencedSign(turn, this.#versions),
      new ClaimSign(turn, facts),
    ];
    const unsettled = this.#watched.filter((old) => old.turn.hasOpenWarnings || old.turn.subAgents.length > 0);
    this.#watched = [...unsettled.slice(-mostWatched), { turn, signs }];
  }

  /** Without a `call`, the changes are the user's. */
  async changed(turn: TurnRecord, order: number, changes: Change[], call?: Call): Promise<void> {
    if (changes.length === 0) return;
    // What a command wrote after its checks comes between them and the next event.
    for (const change of call?.formats ? [] : changes)
      this.files.add(call?.writtenLast?.includes(change.path) ? order + 0.5 : order, change);
    for (const { path, after } of changes) this.#known.set(path, after);
    for (const change of changes) if (call || turn.files.has(change.path)) addChange(turn.files, change);
    if (call?.stashes) return;
    await this.#tell(call?.blameless ? undefined : call, (sign, own) => sign.changed?.(changes, own));
    if (call && !turn.running) await this.#tell(call, (sign, own) => own && sign.closing?.());
  }

  /** No event tells of what users mend in their own editors, so the files of open warnings are looked at as they are now. */
  async lookAtDisk(versionNow: (path: string) => Promise<string | undefined>): Promise<void> {
    const open = this.#watched.flatMap(({ turn }) => turn.warnings.filter((warning) => turn.isOpen(warning)));
    const changes: Change[] = [];
    for (const path of new Set(subjectsOf(open))) {
      const before = this.#known.get(path);
      const after = this.#known.has(path) && typeof before !== 'object' ? await versionNow(path) : undefined;
      if (!after || after === before) continue;
      this.#known.set(path, after);
      changes.push({ path, before, after, by: 'tool' });
    }
    if (changes.length > 0) await this.#tell(undefined, (sign) => sign.changed?.(changes));
  }

  async checked(turn: TurnRecord, run: CheckRun, call?: Call): Promise<void> {
    // A command that ended by itself is read again when the model asks for the rest of its output.
    const isSame = (other: CheckRun) => other.order === run.order && other.command === run.command;
    const earlier = turn.checks.findLastIndex((other) => other.order < run.order || isSame(other));
    if (turn.checks[earlier] && isSame(turn.checks[earlier])) turn.checks.splice(earlier, 1);
    turn.checks.push(run);
    this.checks.add(run);
    turn.inheritedFailures = turn.inheritedFailures.filter((failed) => !supersedes(run, failed));
    await this.#tell(call, (sign, own) => sign.checked?.(run, own));
  }

  ran(command: string, call: Call): Promise<void> {
    return this.#tell(call, (sign, own) => own && sign.ran?.(command, own));
  }

  mayHaveChecked(run: UnreadRun): void {
    if (this.#unread.push(run) > mostUnread) this.#unread.shift();
  }

  closing(): Promise<void> {
    return this.#tell(undefined, (sign, _, turn) => (turn.running ? sign.closing?.() : undefined));
  }

  /**
   * Only the running turn can be blamed for a call, unless that is a stopped command, whose changes are recorded late.
   * A sign that fails leaves a word on the receipt.
   */
  async #tell(call: Call | undefined, tell: (sign: Sign, own: Call | undefined, turn: TurnRecord) => unknown) {
    for (const { turn, signs } of this.#watched) {
      const own = (turn.running || (call?.stopped && !turn.next)) && call && call.seq > turn.from ? call : undefined;
      for (const sign of signs) {
        try {
          await tell(sign, own, turn);
        } catch (error) {
          if (turn.running) turn.gaps.add(`Some changes could not be examined. ${describeProblem(error).message}`);
        }
      }
    }
  }
}
