import { note } from '../../context/notes.ts';
import { addUsage, noUsage, unpricedTokens } from '../../protocol/events/models.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Approvals } from '../calls/approvals.ts';
import type { TurnScope } from '../session/scope.ts';

/** Pauses a turn each time it has used the steps or the money that the settings allow. Sub-agents' cost counts. */
export class Budget {
  readonly #scope: TurnScope;
  readonly #approvals: Approvals;
  #from: { steps: number; cost: number; unpriced: number };

  constructor(scope: TurnScope, approvals: Approvals) {
    this.#approvals = approvals;
    this.#scope = scope;
    this.#from = this.#used();
  }

  get isSpent(): boolean {
    return this.#overrun() !== undefined;
  }

  async allowsAnotherStep(): Promise<boolean> {
    const why = this.#overrun();
    if (!why) return true;
    const decision = await this.#approvals.ask({ kind: 'budget', why, subject: 'Go on for as much again?' });
    switch (decision.verdict) {
      case 'allow':
        this.#from = this.#used();
        return true;
      case 'unattended':
        throw new Problem('turn.budget', `${why} Raise "budget" in the settings, or go on with --resume last.`);
      case 'cancelled':
        return false;
      case 'reject':
        // The budget is not renewed: the model gets one step in which to answer the reason.
        if (decision.reason.trim()) this.#scope.log.append(note('over-budget', decision));
        return decision.reason.trim() !== '';
    }
  }

  #overrun(): string | undefined {
    const { budget } = this.#scope.workdir.settings();
    if (!budget) return undefined;
    const { steps, cost, unpriced } = this.#used();
    if (budget.cost && unpriced > this.#from.unpriced) {
      this.#scope.warnOnce(
        `The budget of $${budget.cost} does not count a model whose price is unknown. Set a budget of steps to limit it.`,
      );
    }
    if (budget.steps && steps - this.#from.steps >= budget.steps) {
      return `The turn has used its budget of ${budget.steps} ${budget.steps === 1 ? 'step' : 'steps'}.`;
    }
    if (budget.cost && cost - this.#from.cost >= budget.cost) return `The turn has used its budget of $${budget.cost}.`;
    return undefined;
  }

  #used() {
    const { log, workdir } = this.#scope;
    const usage = workdir.ledger.tree(log.id).reduce((sum, session) => addUsage(sum, session.usage), noUsage);
    return { steps: log.state.turn?.steps ?? 0, cost: usage.cost ?? 0, unpriced: unpricedTokens(usage) };
  }
}
