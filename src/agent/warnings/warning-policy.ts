// Acts on new warnings as the setting `warnings` asks: it tells the model, or pauses the turn for the user.
import type { Note } from '../../context/notes.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { unlessAborted } from '../../platform/workers.ts';
import type { Warning } from '../../protocol/audit.ts';
import { Problem } from '../../protocol/problem.ts';
import { evidenceLines } from '../../protocol/text/receipt-words.ts';
import type { Approvals } from '../calls/approvals.ts';
import type { TurnScope } from '../session/scope.ts';
import type { Announcer } from './announcer.ts';

/** A model that answers each warning with another must not keep the turn going for ever. */
const mostToldAtEnd = 2;

export const factsOf = (warning: Warning) => ({ text: warning.text, evidence: evidenceLines(warning) });

function noteOn(warnings: Warning[], reason?: string): Note {
  const text = prompt('warnings', 'told', { warnings: warnings.map(factsOf), reason });
  return { type: 'note.added', topic: 'warning', text: prompt('notes', '', { text }) };
}

export class WarningPolicy {
  readonly #scope: TurnScope;
  readonly #approvals: Approvals;
  readonly #announcer: Announcer;
  readonly #handled = new Set<string>();
  #toldAtEnd = 0;

  constructor(scope: TurnScope, approvals: Approvals, announcer: Announcer) {
    this.#scope = scope;
    this.#approvals = approvals;
    this.#announcer = announcer;
  }

  /** Resolves to `told` when the model has a note to answer, and to `stop` when the user wants the turn to end. */
  async afterStep(answered: boolean): Promise<'quiet' | 'told' | 'stop'> {
    const { log, workdir, signal } = this.#scope;
    const { warnings: wanted = 'show' } = workdir.settings();
    if (wanted === 'show' || (answered && this.#toldAtEnd >= mostToldAtEnd)) return 'quiet';
    const looking = workdir.checkpoints.settle().then(() => this.#announcer.look(answered ? 'completed' : undefined));
    const receipt = (await unlessAborted(looking, signal))?.at(-1);
    signal.throwIfAborted();
    // A sub-agent's own turn acts on its warnings.
    const fresh =
      receipt?.warnings.filter(
        ({ id, standing, subAgent }) => standing === 'open' && !subAgent && !this.#handled.has(id),
      ) ?? [];
    if (fresh.length === 0) return 'quiet';
    for (const { id } of fresh) this.#handled.add(id);

    const reason = wanted === 'pause' ? await this.#ask(fresh) : '';
    if (reason === undefined) return 'quiet';
    if (wanted === 'pause' && !reason) return 'stop';
    if (answered && wanted === 'tell') this.#toldAtEnd++;
    log.append(noteOn(fresh, reason));
    return 'told';
  }

  /** Resolves to undefined if the turn may go on, or else to the user's reason, which may be empty. */
  async #ask(warnings: Warning[]): Promise<string | undefined> {
    const why = warnings.map(({ text }) => text).join(' ');
    const subject = warnings.flatMap((warning) => evidenceLines(warning)).join('\n');
    const decision = await this.#approvals.ask({ kind: 'warning', why, subject });
    if (decision.verdict === 'unattended') {
      throw new Problem(
        'turn.warning',
        `${why} The turn was stopped, since "warnings" is set to "pause" and nobody could be asked.`,
      );
    }
    return decision.verdict === 'allow' ? undefined : decision.verdict === 'reject' ? decision.reason.trim() : '';
  }
}
