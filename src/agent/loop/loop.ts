import { note } from '../../context/notes.ts';
import { loadSetup } from '../../extensions/setup.ts';
import { awaitMcpServers } from '../../mcp/offer.ts';
import { expectFolder } from '../../platform/paths.ts';
import { callsOf, type Reply } from '../../protocol/events/conversation.ts';
import { Problem } from '../../protocol/problem.ts';
import { dueInputs } from '../../protocol/views/queue.ts';
import { privatePathsIn } from '../../safety/sandbox/scratch.ts';
import { runCalls } from '../calls/scheduler.ts';
import { deliver } from '../messages/delivery.ts';
import { beginHolding } from '../notes/held-files.ts';
import { brief } from '../notes/standing-notes.ts';
import { tellOfEndedCommands } from '../session/ended-commands.ts';
import { userWords } from '../session/lineage.ts';
import { thisProcess } from '../session/other-process.ts';
import type { SessionLog } from '../session/session-log.ts';
import { sourceOf } from '../session/setup-source.ts';
import { Budget } from './budget.ts';
import { takeStep } from './step.ts';
import type { Turn } from './turn.ts';

/** Takes steps until the model has nothing more to do. It throws when the turn fails or is interrupted. */
export async function runTurn(turn: Turn): Promise<void> {
  const { log } = turn;
  const budget = new Budget(turn);
  let needsMessage = log.state.queue.length > 0;
  log.append({ type: 'turn.started', runner: thisProcess });
  await log.load();
  await turn.session.host.worktrees.prepare(turn.session, turn.signal);
  // The file behind a link named like a secret counts as one only once it has been found.
  await turn.workdir.secrets.paths();
  await beginHolding(turn);
  turn.workdir.checkpoints.beginTurn(turn);
  turn.setup = await loadSetup(sourceOf(turn.workdir, log.project));
  let paused = false;

  for (let first = true; ; first = false) {
    expectFolder(turn.workdir.root);
    await awaitMcpServers(turn);
    const due = dueInputs(log.state.queue);
    const opening = needsMessage ? due[0] : undefined;
    const inputs = due.filter((input) => input === opening || input.delivery === 'interject');
    turn.attended ||= inputs.some(({ inputId }) => turn.session.attendedInputs.has(inputId));
    await brief(turn, first);
    await turn.workdir.checkpoints.tellOfReverts(turn);
    tellOfEndedCommands(turn);
    await turn.hooks.beforeStep();
    for (const input of inputs) if (await deliver(turn, input, input !== opening)) needsMessage = false;
    // A file in the machine's /tmp that the user has named is one that they want commands to see.
    if (first || inputs.length > 0)
      for (const file of userWords(turn.session).flatMap(privatePathsIn)) turn.workdir.sandbox.scratch.share(file);
    // The user has removed the message for which the turn began, or is editing it.
    if (needsMessage) return;
    // Or the interjection for which it went on. Providers refuse a request that ends with their own finished reply.
    if (!paused && log.conversation.entries.at(-1)?.role === 'assistant') log.append(note('message-withheld'));

    const { reply, calls } = await takeStep(turn);
    if (reply.stop === 'refusal') {
      throw new Problem('model.refusal', 'The model declined to go on. Reword the request, or choose another model.');
    }
    await runCalls(turn, calls);
    turn.signal.throwIfAborted();
    turn.hooks.throwIfHalted();

    paused = reply.stop === 'pause';
    if (callsOf(reply.parts).length === 0 && !paused) {
      await turn.delegation.news(turn.signal);
      if (!log.hasNews && (await turn.hooks.letsTurnEnd())) return explainEnd(log, reply);
    }
    if (!(await budget.allowsAnotherStep())) return;
  }
}

/** A turn must not end in silence, nor with half an answer that looks whole. */
function explainEnd(log: SessionLog, reply: Reply): void {
  const warn = (text: string) => log.append({ type: 'notice', level: 'warning', text });
  if (reply.stop === 'length') warn("The reply was cut off at the model's output limit. Ask it to go on.");
  else if (reply.parts.every((part) => part.type === 'reasoning')) warn('The model ended its turn without an answer.');
}
