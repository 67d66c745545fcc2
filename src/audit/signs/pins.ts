// Holds what the calls really did against the user's pins.
import { listed } from '../../protocol/text/figures.ts';
import { addChange } from '../files/file-history.ts';
import { type Change, isUndone, kindOf } from '../files/versions.ts';
import { type Breach, brokenPins, liftedBy } from '../pins/broken-pins.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';

const causeOf = ({ pin, subject }: Breach) => `pin\0${pin}\0${subject}`;

export class PinsSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #root: string;
  readonly #files = new Map<string, Change>();
  readonly #breaches = new Map<string, Breach>();

  constructor(turn: TurnRecord, root: string) {
    this.#root = root;
    this.#turn = turn;
  }

  async changed(changes: Change[], call?: Call): Promise<void> {
    for (const change of changes) addChange(this.#files, change);
    const net = changes.flatMap(({ path }) => this.#files.get(path) ?? []);
    const restored = new Set(net.filter(isUndone).map(({ path }) => path));
    for (const [cause, { subject }] of this.#breaches) {
      if (!restored.has(subject)) continue;
      this.#breaches.delete(cause);
      this.#turn.mend(cause);
    }
    if (this.#turn.pins.length === 0 || !this.#turn.running) return;
    const files = net
      .filter(({ path }) => !restored.has(path))
      .map((change) => ({ path: change.path, change: kindOf(change), by: change.by }));
    this.#raise(await brokenPins(this.#turn.pins, { files }, this.#root), 'files', call);
  }

  async ran(command: string, call: Call): Promise<void> {
    if (this.#turn.pins.length > 0) this.#raise(await brokenPins(this.#turn.pins, { command }), 'command', call);
  }

  #isAllowed(breach: Breach): boolean {
    const pin = this.#turn.pins.find(({ text }) => text === breach.pin);
    const askedFor = pin?.laterMessages.some((message) => liftedBy(message, pin, breach.subject));
    return askedFor || this.#turn.waived.some((other) => causeOf(other) === causeOf(breach));
  }

  #raise(breaches: Breach[], deed: 'files' | 'command', call?: Call): void {
    const fresh = breaches.filter((breach) => !this.#isAllowed(breach) && !this.#breaches.has(causeOf(breach)));
    for (const breach of fresh) this.#breaches.set(causeOf(breach), breach);
    if (!call) return;
    for (const [pin, group] of Map.groupBy(fresh, (breach) => breach.pin)) {
      const subjects = group.map(({ subject }) => subject);
      const were = subjects.length === 1 ? 'was' : 'were';
      const text =
        deed === 'files'
          ? `${listed(subjects, 3)} ${were} changed against your pin.`
          : `${listed(subjects, 3)} ${were} run against your pin.`;
      this.#turn.raise(
        {
          kind: 'pin',
          text,
          evidence: [{ text: `You said: ${pin}` }],
          causes: group.map(causeOf),
          breach: { pin, subjects },
        },
        call,
      );
    }
  }
}
