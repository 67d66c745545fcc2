import { brokenPins, isCheckable } from '../../audit/pins/broken-pins.ts';
import { forbiddenBy } from '../../audit/pins/meaning.ts';
import { rulesToEnforce } from '../../audit/pins/pin-rules.ts';
import { Waivers } from '../../audit/pins/waivers.ts';
import { resolvePath } from '../../platform/paths.ts';
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import type { ApprovalRequest, HeldPin } from '../../protocol/events/approvals.ts';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { EventOf, EventType } from '../../protocol/events/events.ts';
import type { Pin } from '../../protocol/events/summary.ts';
import { youSaid } from '../../protocol/text/pin-words.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import type { Action } from '../../safety/policy/actions.ts';
import { type Call, examine, type PolicyContext } from '../../safety/policy/call.ts';
import { commandRule, pathRule, ruleForCommand, ruleForPath } from '../../safety/policy/rules.ts';
import { ask } from '../../safety/policy/verdicts.ts';
import type { Span } from '../../safety/shell/words.ts';
import { ToolError } from '../../tools/tool.ts';
import { lineage } from '../session/lineage.ts';
import type { TurnScope } from '../session/scope.ts';
import { type NamedFile, namedFilesOf } from './named-files.ts';

/** One way in which a call would break a pin. */
interface Fault {
  pin: Pin;
  subject: string;
  /** Absent for a forbidden command. */
  file?: NamedFile;
  span?: Span;
}

const mostNamed = 5;

/** No rule can list the files that "only touch a.ts" or "no new files" leaves out, so the words go on holding. */
const isBeyondRules = ({ pin, file }: Fault) =>
  file?.change === 'added' &&
  forbiddenBy(pin.text).some((act) => act.kind === 'files' && act.places.some(({ kind }) => kind === 'anything'));

function wordsBack(held: Omit<HeldPin, 'rules'>[], values: PromptValues): string {
  const subjects = [...new Set(held.flatMap((pin) => pin.subjects))].slice(0, mostNamed).join(', ');
  return prompt('pins', '', { ...values, subjects, pins: held.map(({ text }) => text) });
}

function byPin(faults: Fault[]) {
  return [...Map.groupBy(faults, ({ pin }) => pin.text)].map(([text, own]) => ({
    text,
    subjects: [...new Set(own.map(({ subject }) => subject))],
    own,
  }));
}

function refusal(faults: Fault[], how: 'held' | 'enforced'): ToolError {
  const outcome = `${how === 'held' ? 'held' : 'denied'} by your pin “${oneLine(faults[0]?.pin.text ?? '', 80)}”`;
  return new ToolError(wordsBack(byPin(faults), { [how]: true }), outcome, 'denied');
}

/** Holds the model's calls of one turn against the user's pins, before they run. */
export class PinGuard {
  readonly #scope: TurnScope;
  /** For each breach that was refused with nobody to ask, the step in which that first happened. */
  readonly #toldAt = new Map<string, number>();

  constructor(scope: TurnScope) {
    this.#scope = scope;
  }

  /**
   * Resolves to the request to put to the user if the call would break a pin. It takes in the policy's own request,
   * `asked`. Where nobody is asked it throws the user's words instead, until the model has had a step to read them.
   */
  async hold(
    { action, diffs }: { action: Action; diffs?: FileDiff[] },
    situation: PolicyContext,
    asked?: ApprovalRequest,
  ): Promise<ApprovalRequest | undefined> {
    if (action.type !== 'edit' && action.type !== 'shell' && action.type !== 'input') return undefined;
    const pins = this.#pins();
    if (pins.length === 0) return undefined;
    const call = await examine(action, situation);
    const found = await this.#faults(pins, call, diffs);
    const barred = found.filter((fault) => fault.pin.rules.length > 0 && isBeyondRules(fault));
    if (barred.length > 0) throw refusal(barred, 'enforced');
    const faults = found.filter(({ pin }) => pin.rules.length === 0);
    if (faults.length === 0) return undefined;
    if (this.#scope.attended && (situation.mode !== 'full' || asked)) return requestFor(faults, call, asked);
    this.#tellOnce(faults);
    return undefined;
  }

  /** Returns what the model is told of the user's no. Enforce gives each pin its rules, in the session that has it. */
  rejected(held: HeldPin[], { reason, enforce }: { reason: string; enforce?: boolean }): ToolError {
    for (const { log } of enforce ? lineage(this.#scope) : []) {
      for (const { text, rules } of held) {
        const pin = log.preserved.guarding.find((one) => one.text === text);
        if (pin) log.append({ type: 'pin.set', ...pin, rules: [...new Set([...pin.rules, ...rules])] });
      }
    }
    const told = wordsBack(held, { rejected: true, enforced: enforce, reason: reason.trim() });
    return new ToolError(told, enforce ? 'rejected: pin enforced' : 'rejected', 'rejected');
  }

  #pins(): Pin[] {
    // A pin that was stated in a sub-agent is the root's too, and only there may it have rules.
    const all = lineage(this.#scope).flatMap(({ log }) => log.preserved.guarding);
    return all.filter((pin, at) => isCheckable(pin) && all.findIndex(({ text }) => text === pin.text) === at);
  }

  async #faults(pins: Pin[], call: Call, diffs?: FileDiff[]): Promise<Fault[]> {
    const { action, root, parts } = call;
    const line = action.type === 'shell' ? action.command : action.type === 'input' && parts.length > 0 && action.text;
    const files = await namedFilesOf(call, diffs);
    const faults: Fault[] = [];
    for (const pin of pins) {
      for (const file of await this.#forbiddenFiles(pin, files, root))
        faults.push({ pin, subject: file.path, file, span: file.span });
      for (const { subject } of line ? await brokenPins([pin], { command: line }) : []) {
        const start = (line || '').indexOf(subject);
        faults.push({ pin, subject, span: { start, end: start + subject.length } });
      }
    }
    if (faults.length === 0) return [];
    const waivers = new Waivers();
    for (const event of this.#eventsOfTurn(Waivers.types)) waivers.add(event);
    return faults.filter(({ pin, subject }) => !waivers.allows(pin, subject));
  }

  /** A test that the agent wrote in this turn is not one of "the tests", and it may clear away what it has made. */
  async #forbiddenFiles(pin: Pin, files: NamedFile[], root: string): Promise<NamedFile[]> {
    const forbidden = async (some: NamedFile[]) => {
      const paths = new Set((await brokenPins([pin], { files: some }, root)).map(({ subject }) => subject));
      return some.filter(({ path }) => paths.has(path));
    };
    const found = await forbidden(files);
    if (found.length === 0) return [];
    const changes = this.#eventsOfTurn(['files.changed']).flatMap((event) => event.files);
    const first = new Map(changes.toReversed().map((change) => [change.path, change]));
    const isOwn = ({ path }: NamedFile) => first.has(path) && first.get(path)?.before === undefined;
    const kept = found.filter((file) => isOwn(file) && file.change !== 'deleted');
    return [
      ...found.filter((file) => !isOwn(file)),
      ...(await forbidden(kept.map((file) => ({ ...file, change: 'added' })))),
    ];
  }

  /** The events of the running turn, in this session and those above it. They are read only once a pin is at stake. */
  #eventsOfTurn<Type extends EventType>(types: readonly Type[]): EventOf<Type>[] {
    return lineage(this.#scope)
      .flatMap(({ log: { reader } }) => [...reader.branch({ types, after: reader.last('turn.started')?.seq })].flat())
      .sort((a, b) => a.at - b.at);
  }

  #tellOnce(faults: Fault[]): void {
    const step = this.#scope.log.state.turn?.steps ?? 0;
    const unread = faults.filter(({ pin, subject }) => {
      const key = JSON.stringify([pin.text, subject]);
      if (!this.#toldAt.has(key)) this.#toldAt.set(key, step);
      return this.#toldAt.get(key) === step;
    });
    if (unread.length > 0) throw refusal(unread, 'held');
  }
}

/** The pin's suggested rules, and one more for whatever of this call they would let through. */
async function rulesAgainst(text: string, faults: Fault[], { root, parts }: Call): Promise<string[]> {
  const rules = await rulesToEnforce(text, root);
  for (const { file, span } of faults.slice(0, mostNamed)) {
    const real = file && resolvePath(root, file.path);
    const part = parts.find((one) => one.span.start === span?.start);
    if (real && !pathRule(rules, ['edit'], root, real)) rules.push(ruleForPath('edit', root, real));
    if (!real && part && !commandRule(rules, ['shell'], part.spellings))
      rules.push(ruleForCommand('shell', part.words, true));
  }
  return rules;
}

async function requestFor(faults: Fault[], call: Call, asked?: ApprovalRequest): Promise<ApprovalRequest | undefined> {
  const pins: HeldPin[] = [];
  for (const { text, subjects, own } of byPin(faults))
    pins.push({ text, subjects, rules: await rulesAgainst(text, own, call) });
  const marked = [...faults, ...(asked?.marks ?? []).map((span) => ({ span }))];
  const own = ask(call, { why: '', causes: marked });
  if (own.verdict !== 'ask') return undefined;
  const why = [youSaid(pins), asked?.why].filter(Boolean).join(' ');
  // "Always" is not offered, since no allow rule would keep the pin from speaking up again.
  return { ...(asked ?? own.request), why, marks: own.request.marks, rules: undefined, pins };
}
