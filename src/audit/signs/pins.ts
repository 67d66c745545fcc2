// Holds what the calls really did against the user's pins.
import { listed } from '../../protocol/text/figures.ts';
import { addChange } from '../files/file-history.ts';
import { type Change, isComparable, isUndone, kindOf, type VersionReader } from '../files/versions.ts';
import { type Breach, brokenPins, type ChangedFile } from '../pins/broken-pins.ts';
import { isManifest } from '../pins/dependencies.ts';
import type { Call, Sign, TurnRecord } from '../turn-record.ts';

const causeOf = ({ pin, subject }: Breach) => `pin\0${pin}\0${subject}`;

export class PinsSign implements Sign {
  readonly #turn: TurnRecord;
  readonly #versions: VersionReader;
  readonly #root: string;
  readonly #files = new Map<string, Change>();
  readonly #breaches = new Map<string, Breach>();

  constructor(turn: TurnRecord, versions: VersionReader, root: string) {
    this.#versions = versions;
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
    if (this.#turn.pins.length === 0 || !call) return;
    const files = await Promise.all(
      net.filter(({ path }) => !restored.has(path)).map((change) => this.#described(change)),
    );
    this.#raise(await brokenPins(this.#turn.pins, { files }, this.#root), 'files', call);
  }

  async ran(command: string, call: Call): Promise<void> {
    if (this.#turn.pins.length > 0) this.#raise(await brokenPins(this.#turn.pins, { command }), 'command', call);
  }

  /** Only a manifest's lines matter to a pin. */
  async #described(change: Change): Promise<ChangedFile> {
    const { path, by } = change;
    const [diff] = isManifest(path) && isComparable(change) ? await this.#versions.diff([change]) : [];
    return { path, change: kindOf(change), by, hunks: diff?.hunks };
  }

  #isAllowed(breach: Breach): boolean {
    const { pins, waivers } = this.#turn;
    const pin = pins.find(({ text }) => text === breach.pin);
    return pin !== undefined && waivers.some((one) => one.allows(pin, breach.subject));
  }

  #raise(breaches: Breach[], deed: 'files' | 'command', call: Call): void {
    const unknown = breaches.filter((breach) => !this.#breaches.has(causeOf(breach)));
    for (const breach of unknown) this.#breaches.set(causeOf(breach), breach);
    const { allowed = [], fresh = [] } = Object.groupBy(unknown, (breach) =>
      this.#isAllowed(breach) ? 'allowed' : 'fresh',
    );
    this.#turn.waived.push(...allowed);
    for (const [pin, group] of Map.groupBy(fresh, (breach) => breach.pin)) {
      const subjects = group.map(({ subject }) => subject);
      const said = `You said: ${pin}`;
      const were = subjects.length === 1 ? 'was' : 'were';
      const text =
        deed === 'files'
          ? `${listed(subjects, 3)} ${were} changed against your pin.`
          : `${listed(subjects, 3)} ${were} run against your pin.`;
      this.#turn.raise(
        {
          kind: 'pin',
          text,
          evidence:
            deed === 'files'
              ? subjects.map((path, at) => ({ text: at === 0 ? said : 'The same.', path }))
              : [{ text: said }],
          causes: group.map(causeOf),
          breach: { pin, subjects },
        },
        call,
      );
    }
  }
}
