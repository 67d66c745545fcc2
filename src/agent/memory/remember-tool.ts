import { z } from 'zod';
import { visible } from '../../memory/words.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { longestMemory } from '../../protocol/commands/memory.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts';
import { modeOf } from '../session/lineage.ts';
import type { TurnScope } from '../session/scope.ts';
import { type Outcome, propose } from './proposals.ts';
import { asTheUserAsked, asTheUserSaid, outsideTextRead } from './provenance.ts';
import { isMemoryOn } from './switch.ts';

const mostInTurn = 10;

const outcomes: Record<Outcome, string> = {
  kept: 'kept',
  proposed: 'proposed',
  known: 'kept already',
  waiting: 'proposed already',
  decided: 'not proposed again',
  secret: 'holds a secret',
};

const told = (section: string, values = {}) => prompt('tools/remember', section, values);

/**
 * A sub-agent has no `remember`, since it knows the user only through its brief. A session that has the tool keeps it
 * when memory is switched off, since its going would cost the cache.
 */
export function rememberTools(scope: TurnScope): Tool[] {
  const { log, workdir, parent } = scope;
  if (parent || !(log.state.epoch?.tools.some(({ name }) => name === 'remember') || isMemoryOn(workdir))) return [];
  let proposed = 0;
  const tool = defineTool({
    name: 'remember',
    schema: z.object({ text: z.string() }),
    access: 'none',
    unasked: true,
    prepare(args, { callId }) {
      const text = visible(args.text);
      if (!isMemoryOn(workdir)) throw new ToolError(told('off'), 'memory is off');
      if (!text || text.length > longestMemory)
        throw new ToolError(told('length', { most: longestMemory }), text ? 'too long' : 'no text');
      if (++proposed > mostInTurn) throw new ToolError(told('enough', { most: mostInTurn }), 'too many');
      return { action: { type: 'none' }, run: () => remember(scope, text, callId) };
    },
  });
  return [tool];
}

async function remember(scope: TurnScope, given: string, callId: string): Promise<ToolResult> {
  const { reader, state } = scope.log;
  const [calls] = reader.pages({ types: ['tool.called'], newestFirst: true });
  const seq = calls?.find((call) => call.callId === callId)?.seq ?? state.seq;
  const read = await outsideTextRead(scope);
  const offer = (text: string, caution?: string) =>
    propose(scope, { text, cause: 'remember', seq, callId, caution }).catch((error) => {
      throw error instanceof Problem ? new ToolError(told('failed', { cause: error.message }), 'not saved') : error;
    });
  if (!read) return resultOf(await offer(given));

  // The user's wording is stored in place of the model's, so that nothing can ride along with it.
  const quoted = asTheUserSaid(scope, given);
  const said = visible(quoted ?? asTheUserAsked(scope, given) ?? '');
  if (said && said.length <= longestMemory) {
    const outcome = await offer(said);
    // Once their sentence is stored, further words about it may be another fact.
    if (quoted || outcome === 'kept' || outcome === 'proposed')
      return resultOf(outcome, { reworded: said !== given && said });
  }
  const outcome = await offer(given, `These are not your own words, and the agent had read ${read}.`);
  return resultOf(outcome, { inFullMode: modeOf(scope) === 'full' });
}

const resultOf = (outcome: Outcome, values = {}): ToolResult => ({
  status: outcome === 'secret' ? 'error' : 'ok',
  output: told(outcome, values),
  outcome: outcomes[outcome],
});
