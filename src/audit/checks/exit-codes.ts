// Which commands ran and which succeeded, as far as the line's exit code, its operators and other evidence prove it.
import type { ToolResult } from '../../protocol/events/events.ts';
import type { Pipeline, Stage } from '../../safety/shell/pipelines.ts';
import { names } from '../../safety/shell/words.ts';
import type { Command, CommandLine } from './command-line.ts';

export type Outcome = 'ok' | 'failed' | 'skipped';
/** The outcomes that are still possible. */
export type Outcomes = readonly Outcome[];

export interface Evidence extends Pick<ToolResult, 'exitCode' | 'pipelines'> {
  /** What the output shows of single commands. */
  shown: Map<Stage, Outcomes>;
}

/** How the shell stands between two pipelines: its last status, and whether it has exited. */
type State = 'ok' | 'failed' | 'exited ok' | 'exited failed';
type Move = { from: State; outcome: Outcome; to: State };

const ran: Outcomes = ['ok', 'failed'];
const anything: Outcomes = [...ran, 'skipped'];
/** These are taken to succeed unless the output says otherwise. */
const reliable = names(
  'cd pushd popd echo printf true : set source . sleep pwd mkdir head tail tee cat sort uniq wc cut',
);
/** Ctrl+C and a closed pipe say nothing about the check. */
const cutShort = [130, 141];

export const neverRan = (outcomes: Outcomes): boolean => outcomes.every((one) => one === 'skipped');
const outcomeOf = (code: number): Outcome => (code === 0 ? 'ok' : 'failed');
const opposite = (outcome: Outcome): Outcome => (outcome === 'skipped' ? outcome : outcome === 'ok' ? 'failed' : 'ok');

class Inference {
  readonly outcomes = new Map<Stage, Outcomes>();
  readonly #commands: Map<Stage, Command>;
  readonly #recorded: Map<number, number[]>;

  constructor(
    { commands }: CommandLine,
    private readonly evidence: Evidence,
  ) {
    this.#commands = new Map(commands.map((command) => [command.stage, command]));
    this.#recorded = new Map(evidence.pipelines?.map(({ start, exitCodes }) => [start, exitCodes]));
  }

  #codes({ start, stages }: Pipeline): number[] | undefined {
    const codes = this.#recorded.get(start);
    return codes?.length === stages.length ? codes : undefined;
  }

  #option({ stages }: Pipeline, name: 'errexit' | 'pipefail'): boolean {
    return stages.some((stage) => this.#commands.get(stage)?.[name]);
  }

  #stageMay(stage: Stage): Outcomes {
    const { program = '', args = [] } = this.#commands.get(stage) ?? {};
    if (program === 'false' || (program === 'exit' && Number(args[0]?.text) > 0)) return ['failed', 'skipped'];
    const sure = stage.type === 'other' || reliable.has(program);
    return this.evidence.shown.get(stage) ?? (sure ? ['ok', 'skipped'] : anything);
  }

  #pipelineMay(pipeline: Pipeline): Outcomes {
    if (pipeline.next === '&') return ['ok', 'skipped'];
    const each =
      this.#codes(pipeline)?.map((code) => [outcomeOf(code)]) ?? pipeline.stages.map((one) => this.#stageMay(one));
    const deciding = this.#option(pipeline, 'pipefail') ? each : each.slice(-1);
    const may: Outcome[] = [];
    if (deciding.every((stage) => stage.includes('ok'))) may.push('ok');
    if (deciding.some((stage) => stage.includes('failed'))) may.push('failed');
    if (each.every((stage) => stage.includes('skipped'))) may.push('skipped');
    return pipeline.negated ? may.map(opposite) : may;
  }

  #moves(from: State, pipeline: Pipeline, operator: Pipeline['next']): Move[] {
    const may = this.#pipelineMay(pipeline);
    const runs = from === 'ok' ? operator !== '||' : from === 'failed' && operator !== '&&';
    if (!runs) return may.includes('skipped') ? [{ from, outcome: 'skipped', to: from }] : [];
    const [first] = pipeline.stages;
    const leaves = first && this.#commands.get(first)?.program === 'exit';
    const fatal = pipeline.next === ';' && !pipeline.negated && this.#option(pipeline, 'errexit');
    return (['ok', 'failed'] as const)
      .filter((outcome) => may.includes(outcome))
      .map((outcome) => ({
        from,
        outcome,
        to: leaves || (fatal && outcome === 'failed') ? `exited ${outcome}` : outcome,
      }));
  }

  /** Follows every way through the list, and keeps those that end as the list is known to have ended. */
  list(list: Pipeline[], ending: Outcomes): void {
    let states = new Set<State>(['ok']);
    const steps = list.map((pipeline, at) => {
      const moves = [...states].flatMap((from) => this.#moves(from, pipeline, list[at - 1]?.next ?? ';'));
      states = new Set(moves.map(({ to }) => to));
      return { pipeline, moves };
    });
    states = new Set([...states].filter((state) => ending.some((outcome) => state.endsWith(outcome))));
    for (const { pipeline, moves } of steps.toReversed()) {
      const possible = moves.filter(({ to }) => states.has(to));
      states = new Set(possible.map(({ from }) => from));
      // When no way fits, something was wrongly taken for granted, and nothing is concluded.
      const outcomes = possible.length > 0 ? possible.map(({ outcome }) => outcome) : anything;
      const perhaps: Outcomes = ending.includes('skipped') ? ['skipped'] : [];
      this.#pipeline(pipeline, neverRan(ending) ? ending : [...outcomes, ...perhaps]);
    }
  }

  #stageOutcomes(pipeline: Pipeline, at: number, whole: Outcomes): Outcomes {
    const code = this.#codes(pipeline)?.[at];
    if (code !== undefined) return cutShort.includes(code) ? ran : [outcomeOf(code)];
    const { stages, negated, next } = pipeline;
    const pipefail = this.#option(pipeline, 'pipefail');
    const blameless = (other: Stage, index: number) =>
      index === at || (!this.#stageMay(other).includes('failed') && this.#commands.get(other)?.program !== 'head');
    return (negated ? whole.map(opposite) : whole).flatMap((outcome) => {
      const decides = pipefail ? outcome === 'ok' || stages.every(blameless) : at === stages.length - 1;
      return outcome === 'skipped' || (decides && next !== '&') ? outcome : ran;
    });
  }

  #pipeline(pipeline: Pipeline, whole: Outcomes): void {
    pipeline.stages.forEach((stage, at) => {
      const inferred = [...new Set(this.#stageOutcomes(pipeline, at, whole))];
      const agreed = inferred.filter((one) => (this.evidence.shown.get(stage) ?? anything).includes(one));
      const outcomes = agreed.length > 0 ? agreed : inferred;
      this.outcomes.set(stage, outcomes);
      if (stage.type === 'group' || stage.type === 'subshell') this.list(stage.body, outcomes);
      else for (const inner of stage.body) this.#pipeline(inner, neverRan(outcomes) ? outcomes : anything);
    });
  }
}

export function outcomesOf(line: CommandLine, evidence: Evidence): Map<Stage, Outcomes> {
  const { exitCode } = evidence;
  const inference = new Inference(line, evidence);
  inference.list(line.list, exitCode === undefined || cutShort.includes(exitCode) ? ran : [outcomeOf(exitCode)]);
  return inference.outcomes;
}
