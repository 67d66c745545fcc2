import { note } from '../../context/notes.ts';
import { loadSetup } from '../../extensions/setup.ts';
import { expectFolder } from '../../platform/paths.ts';
import { callsOf, type Reply } from '../../protocol/events/conversation.ts';
import { Problem } from '../../protocol/problem.ts';
import { dueInputs } from '../../protocol/views/queue.ts';
import { privatePathsIn } from '../../safety/sandbox/scratch.ts';
import { CallPipeline } from '../calls/pipeline.ts';
import { Scheduler } from '../calls/scheduler.ts';
import { watchForDrift } from '../drift/watcher.ts';
import { TurnHooks } from '../hooks/turn-hooks.ts';
import { rememberTools } from '../memory/remember-tool.ts';
import { deliver } from '../messages/delivery.ts';
import { skillTools } from '../messages/templates.ts';
import { tellOfEndedCommands } from '../notes/ended-commands.ts';
import { reviewHeldFiles } from '../notes/opening-notes.ts';
import { tellOfReverts } from '../notes/reverts.ts';
import { updateNotes } from '../notes/standing-notes.ts';
import { userWords } from '../session/lineage.ts';
import type { SessionLog } from '../session/session-log.ts';
import { instructionsOf, sourceOf } from '../session/setup-source.ts';
import { browserFor } from './browser.ts';
import { Budget } from './budget.ts';
import { ModelChooser } from './model-choice.ts';
import { takeStep } from './step.ts';
import { symbolFor } from './symbol.ts';
import { Toolbox } from './toolbox.ts';
import type { Turn } from './turn.ts';
import { webSearchFor } from './web-search.ts';

/** Takes steps until the model has nothing more to do. It throws when the turn fails or is interrupted. */
export async function runTurn(turn: Turn): Promise<void> {
  const { log, workdir, signal, approvals, delegation, compactor } = turn;
  const budget = new Budget(turn, approvals);
  let needsMessage = log.state.queue.length > 0;
  const { setup, instructions, hooks, pipeline, scheduler, toolbox, models } = await begin(turn);
  watchForDrift(turn);
  let paused = false;

  for (let first = true; ; first = false) {
    expectFolder(workdir.root);
    await toolbox.awaitMcpServers();
    const due = dueInputs(log.state.queue);
    const opening = needsMessage ? due[0] : undefined;
    const inputs = due.filter((input) => input === opening || input.delivery === 'interject');
    turn.takeUp(inputs, opening);
    await updateNotes(turn, { setup, instructions, tools: toolbox.all() }, first);
    await tellOfReverts(turn);
    tellOfEndedCommands(turn);
    await turn.codeErrors.beforeStep(signal);
    await hooks.beforeStep();
    for (const input of inputs) {
      if (await deliver(turn, { setup, hooks, pipeline }, input, input !== opening)) needsMessage = false;
    }
    // A file in the machine's /tmp that the user has named is one that they want commands to see.
    if (first || inputs.length > 0)
      for (const file of userWords(turn).flatMap(privatePathsIn)) workdir.sandbox.scratch.share(file);
    // The user has removed the message for which the turn began, or is editing it.
    if (needsMessage) return;
    // The turn may have gone on for an interjection that the user has since taken back. Providers refuse a request
    // that ends with their own finished reply, so a note takes its place.
    if (!paused && log.conversation.entries.at(-1)?.role === 'assistant') log.append(note('message-withheld'));

    const { reply, calls } = await takeStep(turn, { models, toolbox, compactor });
    if (reply.stop === 'refusal') {
      throw new Problem('model.refusal', 'The model declined to go on. Reword the request, or choose another model.');
    }
    await scheduler.run(calls);
    signal.throwIfAborted();
    hooks.throwIfHalted();
    await turn.codeErrors.afterCalls(signal);

    paused = reply.stop === 'pause';
    const answered = callsOf(reply.parts).length === 0 && !paused;
    if (answered) await delegation.news(signal);
    const ends = answered && !log.hasNews && !(await turn.codeErrors.beforeEnd(signal, () => !budget.isSpent));
    const warned = await turn.warnings.afterStep(ends);
    if (warned === 'stop') return;
    if (ends && warned === 'quiet' && !log.hasNews && (await hooks.letsTurnEnd())) return explainEnd(log, reply);
    if (!(await budget.allowsAnotherStep())) return;
  }
}

/** Gets the folder ready, and puts together the parts that last for one turn. */
async function begin(turn: Turn) {
  const { log, workdir, approvals } = turn;
  log.append({ type: 'turn.started', runner: turn.runner });
  await log.load();
  await turn.prepareWorktree();
  // A link that is named like a secret makes its target one too, but only once the search has found the link.
  await workdir.secrets.paths();
  await reviewHeldFiles(turn);
  workdir.checkpoints.beginTurn(log);
  const setup = await loadSetup(sourceOf(workdir, log.project));
  const hooks = new TurnHooks(turn);
  const pipeline = new CallPipeline(turn, approvals, hooks);
  const models = new ModelChooser(turn);
  const turnTools = [
    await webSearchFor(turn, models),
    browserFor(turn),
    await symbolFor(turn),
    ...rememberTools(turn),
    ...turn.agentTools(setup.agentKinds),
    ...skillTools(turn, { setup, pipeline }),
  ];
  return {
    setup,
    instructions: instructionsOf(workdir),
    hooks,
    pipeline,
    scheduler: new Scheduler(turn, approvals, pipeline),
    toolbox: new Toolbox(turn, turnTools),
    models,
  };
}

/** A turn must not end in silence, nor with half an answer that looks whole. */
function explainEnd(log: SessionLog, reply: Reply): void {
  const warn = (text: string) => log.append({ type: 'notice', level: 'warning', text });
  if (reply.stop === 'length') warn("The reply was cut off at the model's output limit. Ask it to go on.");
  else if (reply.parts.every((part) => part.type === 'reasoning')) warn('The model ended its turn without an answer.');
}
