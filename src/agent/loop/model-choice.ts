// Which model takes a turn's next request, while providers fail and the user may pick another.
import type { ModelChoice } from '../../protocol/events/models.ts';
import { Problem } from '../../protocol/problem.ts';
import { choiceBeside } from '../session/consult.ts';
import type { Turn } from './turn.ts';

const stillChosen = ({ log }: Turn, earlier: ModelChoice | undefined): boolean =>
  log.state.config.model?.name === earlier?.name && log.state.config.model?.baseUrl === earlier?.baseUrl;

const standIn = (turn: Turn) => (stillChosen(turn, turn.fallback?.insteadOf) ? turn.fallback?.choice : undefined);

export function modelFor(turn: Turn): ModelChoice {
  const choice = standIn(turn) ?? turn.log.state.config.model;
  if (choice) return choice;
  throw new Problem('model.none', 'No model is chosen. Add a key or a local server in Settings, or pass --model.');
}

/** Whether the fallback model takes over from one that stays busy. */
export function fallBack(turn: Turn): boolean {
  const { fallbackModel } = turn.workdir.settings();
  const { model } = turn.log.state.config;
  if (standIn(turn) || !fallbackModel || fallbackModel === model?.name) return false;
  turn.fallback = { choice: choiceBeside(model, fallbackModel), insteadOf: model };
  const text = `${model?.name} stays busy, so ${fallbackModel} takes over for the rest of this turn.`;
  turn.log.append({ type: 'notice', level: 'warning', text });
  return true;
}

/** Notices that the user picks another model during one request. */
export class ModelWatch {
  readonly #turn: Turn;
  readonly #chosen: ModelChoice | undefined;
  readonly #givenUp = new AbortController();

  constructor(turn: Turn) {
    this.#turn = turn;
    this.#chosen = turn.log.state.config.model;
    turn.log.on('events', this.#check).on('live', this.#check);
  }

  /** Aborts with the turn, or when only a retry is left of the old model. A reply that is arriving is let finish. */
  get signal(): AbortSignal {
    return AbortSignal.any([this.#turn.signal, this.#givenUp.signal]);
  }

  get changed(): boolean {
    return this.#givenUp.signal.aborted || !stillChosen(this.#turn, this.#chosen);
  }

  close(): void {
    this.#turn.log.off('events', this.#check).off('live', this.#check);
  }

  readonly #check = (): void => {
    const { retry, parts } = this.#turn.log.live;
    if (retry && parts.length === 0 && this.changed) {
      this.#givenUp.abort(new Problem('model.changed', 'Another model was chosen.'));
    }
  };
}
