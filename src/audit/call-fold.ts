// The part of the audit's fold that follows calls: what each changed, checked or was refused.
import type { ApprovalRequest } from '../protocol/events/approvals.ts';
import type { EventOf } from '../protocol/events/events.ts';
import { browserNotice } from '../protocol/preview.ts';
import { isEditTool, isShellTool } from '../protocol/tools.ts';
import { CommandResults, type EndedCommand } from './command-results.ts';
import { gitEffectOf, onlyFormats } from './commands.ts';
import { LoggedFiles } from './files/logged-files.ts';
import { LoggedText } from './files/logged-text.ts';
import type { Change } from './files/versions.ts';
import { filesWrittenBy } from './files/written-files.ts';
import type { Findings } from './findings.ts';
import type { Call, TurnRecord } from './turn-record.ts';

/** Only a command that is left running is heard of this many calls later. */
const mostCalls = 500;
const longestOutput = 20_000;
const hintsAtCheck = /test|spec|(?<!--)check|lint|build|verif|\bci\b|\bpass|\bok\b|✓/i;
const cutShort = 'A command was cut short, so what it changed may be missing here.';
const goesOn = /&&|[;\n]/;
const notRefusals: ApprovalRequest['kind'][] = ['question', 'plan', 'budget', 'warning'];

export class CallFold {
  readonly #findings: Findings;
  readonly #root: string;
  readonly #logged: LoggedFiles;
  readonly #results = new CommandResults();
  readonly #calls = new Map<string, Call>();
  readonly #asked = new Map<string, EventOf<'approval.requested'>>();
  #lastStarted?: Call;
  #lastCommand?: Call;
  /** The agent's changes are put aside with `git stash`, so a check says nothing of them. */
  #stashed = false;

  constructor(findings: Findings, root: string) {
    this.#findings = findings;
    this.#root = root;
    this.#logged = new LoggedFiles(root);
  }

  get(callId: string | undefined): Call | undefined {
    return this.#calls.get(callId ?? '');
  }

  /** A check has "just failed" in this turn or the one before, which began at the event `since`. */
  called(
    turn: TurnRecord,
    event: EventOf<'tool.called'>,
    reply: { seq: number; logged: boolean },
    since: number,
  ): void {
    const { callId, seq, tool, args, subject, narration } = event;
    const failed = [...turn.inheritedFailures, ...this.#findings.checks.failing.filter((run) => run.seq > since)];
    const mark = { callId, seq, kind: 'look' as const, text: narration.text.slice(0, 200) };
    const call: Call = {
      callId,
      seq,
      tool,
      args,
      subject,
      step: reply.seq,
      logged: reply.logged,
      failed,
      reported: this.#findings.errors.failing,
      mark,
      blameless: tool === 'agent',
    };
    this.#calls.set(callId, call);
    if (this.#calls.size > mostCalls) this.#calls.delete(this.#calls.keys().next().value ?? '');
    if (turn.calls === 0) this.#logged.beginTurn();
    turn.addCall(call);
  }

  started({ callId }: EventOf<'tool.started'>): void {
    this.#lastStarted = this.get(callId);
    if (this.#lastStarted) this.#lastStarted.started = true;
  }

  /** A command runs alone, as does the browser, so a block that either reports is that of the call which is running. */
  noticed(turn: TurnRecord, { text }: EventOf<'notice'>): void {
    const call = this.#lastStarted;
    if (!call || call.finished || !['The sandbox ', browserNotice].some((start) => text.startsWith(start))) return;
    turn.refusals.push({ callId: call.callId, kind: 'blocked', subject: call.subject, why: text });
  }

  async recorded(turn: TurnRecord, event: EventOf<'files.changed'>): Promise<void> {
    const { by, files, uncovered = [], callId, seq } = event;
    const unread = uncovered.map((path) => ({ path, before: LoggedText.unknown(), after: LoggedText.unknown() }));
    const changes = [...files, ...unread].map((file): Change => ({ ...file, by }));
    const call = this.get(callId);
    if (call?.stopped) turn.gaps.delete(cutShort);
    // What the call was is known for certain only with its result.
    if (call && !call.finished && call.tool !== 'agent') call.recorded = [...(call.recorded ?? []), ...changes];
    else await this.#changed(turn, changes, call, call?.tool === 'agent' ? seq : (call?.seq ?? seq));
  }

  /** An export has no checkpoints, so its last command's changes are known only as far as its text names them. */
  async unrecorded(turn: TurnRecord): Promise<void> {
    const call = this.#lastCommand;
    this.#lastCommand = undefined;
    if (!call) return;
    turn.gaps.add('What its commands changed is known only as far as they name the files.');
    await this.#changed(turn, await this.#logged.commanded(call.subject, call.args), call, call.seq);
  }

  async finished(turn: TurnRecord, result: EventOf<'tool.finished'>): Promise<void> {
    const call = this.get(result.callId);
    if (!call) return;
    const { tool, args, seq, subject } = call;
    const { status } = result;
    call.finished = true;
    if (result.inContainer) turn.inContainer = true;
    call.stopped = call.started && status === 'interrupted';
    if (status === 'denied' || status === 'rejected') this.#refused(turn, call, result);
    const ran = call.started || (call.logged && (status === 'ok' || status === 'error'));
    const changes = call.recorded ?? [];
    this.#lastCommand = undefined;

    const [image] = tool === 'browser' ? (result.images ?? []) : [];
    if (image) turn.screenshot = { callId: call.callId, image, caption: result.outcome, changedSince: [] };
    if (tool === 'read' && call.logged && status === 'ok') this.#logged.read(args, result);
    if (isEditTool(tool) && status === 'ok') {
      this.#stashed = false;
      if (changes.length === 0 && (call.logged || result.diffs?.length))
        changes.push(...this.#logged.edited(tool, args, result));
    }
    if (tool === 'shell' && ran) {
      turn.ranCommand = true;
      // A result with no duration was written for the command, as after a crash.
      if (call.stopped && !result.durationMs) turn.gaps.add(cutShort);
      this.#lastCommand = call;
      await this.#readGit(call);
      call.formats = await onlyFormats(subject);
      if (call.logged && status === 'ok') changes.push(...(await this.#logged.commanded(subject, args, result.output)));
      await this.#findings.ran(subject, call);
    }
    const ended = isShellTool(tool) && ran ? await this.#results.add(call, result) : undefined;
    if (ended?.origin === call) call.writtenLast = await this.#writtenAfterChecks(ended);
    await this.#changed(turn, changes, call, seq);

    if (ended) await this.#ended(turn, ended, result.seq, call);
    else if (tool === 'shell' && ran && hintsAtCheck.test(subject))
      this.#findings.mayHaveChecked({ order: seq, command: subject });
    // Another agent's sub-agent has no events here, and an outside tool may run anything.
    else if (
      ran &&
      (tool === 'agent' ? call.logged : tool.startsWith('mcp_') && hintsAtCheck.test(`${tool} ${subject}`))
    )
      this.#findings.mayHaveChecked({ order: seq });
  }

  async terminalEnded(turn: TurnRecord, event: EventOf<'terminal.ended'>): Promise<void> {
    const ended = await this.#results.end(event);
    if (ended) await this.#ended(turn, ended, event.seq, ended.origin);
  }

  asked(event: EventOf<'approval.requested'>): void {
    this.#asked.set(event.approvalId, event);
  }

  decided(turn: TurnRecord, { approvalId, decision }: EventOf<'approval.resolved'>): void {
    const { request, callId } = this.#asked.get(approvalId) ?? {};
    this.#asked.delete(approvalId);
    if (!request || !callId) return;
    if (notRefusals.includes(request.kind)) return;
    const refusal = { callId, subject: request.subject };
    if (decision.verdict === 'reject')
      turn.refusals.push({ ...refusal, kind: 'rejected', why: decision.reason.trim() });
    if (decision.verdict === 'unattended') turn.refusals.push({ ...refusal, kind: 'blocked', why: request.why });
  }

  #refused(
    turn: TurnRecord,
    { callId, subject, tool, mark }: Call,
    { status, outcome }: EventOf<'tool.finished'>,
  ): void {
    mark.kind = 'refused';
    if (tool === 'ask_user' || tool === 'propose_plan' || turn.refusals.at(-1)?.callId === callId) return;
    const kind = status === 'denied' ? 'blocked' : 'rejected';
    turn.refusals.push({ callId, kind, subject: subject || tool, why: outcome === kind ? '' : outcome });
  }

  async #readGit(call: Call): Promise<void> {
    const effect = await gitEffectOf(call.subject);
    if (effect === 'moves') call.blameless = true;
    else if (effect) {
      call.stashes = true;
      this.#stashed = effect === 'stashes';
    }
  }

  async #writtenAfterChecks({ origin, line, readings }: EndedCommand): Promise<string[]> {
    const last = readings.at(-1)?.command;
    const at = last ? line.lastIndexOf(last) : -1;
    if (at < 0 || !goesOn.test(line.slice(at))) return [];
    // Another program that changes a file in place is most likely a formatter.
    const written = (await filesWrittenBy(line, this.#root, origin.args.directory)).filter(
      ({ effect, sed }) => effect !== 'change' || sed,
    );
    const { early = [], late = [] } = Object.groupBy(written, (one) => (one.at > at ? 'late' : 'early'));
    // A file that is written on both sides of a check was most likely changed for it, and then put back.
    return late.map(({ file }) => file).filter((file) => !early.some((one) => one.file === file));
  }

  async #changed(turn: TurnRecord, changes: Change[], call: Call | undefined, order: number): Promise<void> {
    if (call?.mark.kind === 'look' && changes.length > 0) call.mark.kind = 'change';
    const shot = turn.screenshot;
    if (shot && changes.length > 0 && order > (this.get(shot.callId)?.seq ?? 0))
      turn.screenshot = {
        ...shot,
        changedSince: [...new Set([...shot.changedSince, ...changes.map(({ path }) => path)])],
      };
    await this.#findings.changed(turn, order, changes, call);
  }

  /** `call` is the one that brought the result. */
  async #ended(turn: TurnRecord, { origin, line, output, readings }: EndedCommand, seq: number, call: Call) {
    const { callId, mark } = call;
    if (readings.length === 0 && hintsAtCheck.test(`${line} ${output.slice(-300)}`)) {
      this.#findings.mayHaveChecked({ order: origin.seq, command: line });
    }
    for (const reading of readings) {
      // In the line that stashes, the reading itself tells on which side of the stash the check stands.
      const baseline = reading.baseline || (this.#stashed && !origin.stashes) || undefined;
      const printed = call.logged && reading.status === 'failed' ? output.slice(-longestOutput) : undefined;
      const run = { ...reading, baseline, seq, callId, line, order: origin.seq, output: printed };
      await this.#findings.checked(turn, run, call);
      if (reading.status !== 'unknown' && mark.kind !== 'failed') mark.kind = reading.status;
    }
  }
}
