import path from 'node:path';
import { z } from 'zod';
import type { FileDiff, Hunk } from '../../../protocol/events/diff.ts';
import {
  agentHome,
  type Block,
  blocks,
  call,
  count,
  diffOf,
  fields,
  optionalText,
  patchDiff,
  reasoning,
  said,
} from './content.ts';
import type { Format, Item, LogRecord, Part, Result } from './format.ts';
import { treeSurvey } from './surveys.ts';

const assistantSchema = z.object({
  api: z.string().catch(''),
  provider: z.string().catch('unknown'),
  model: z.string().catch('unknown'),
  content: blocks,
  usage: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count }).nullish(),
  stopReason: optionalText,
  errorMessage: z.string().optional().catch(undefined),
});

function partOf(block: Block): Part | [] {
  if (block.type === 'toolCall') return call(block.id, block.name, block.arguments);
  if (block.type === 'thinking') return reasoning(block.thinking, block.thinkingSignature);
  return block.type === 'text' ? { type: 'text', text: block.text ?? '' } : [];
}

function assistant(message: LogRecord, step: string): Item[] {
  const { api, provider, model, content, usage, stopReason, errorMessage } = assistantSchema.parse(message);
  const wire = api.endsWith('messages') ? 'messages' : api.endsWith('responses') ? 'responses' : 'chat';
  const items: Item[] = [{ type: 'reply', step, speaker: { provider, model, wire }, parts: content.flatMap(partOf) }];
  if (usage) items.push({ type: 'usage', request: step, usage });
  if (stopReason === 'aborted') items.push({ type: 'end', outcome: 'interrupted' });
  if (stopReason === 'error') items.push({ type: 'end', outcome: 'failed', message: errorMessage });
  return items;
}

/** Each line has a sign, a number and its text. Only an added line's number is of the new file. A gap is "...". */
function numberedHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  let hunk: Hunk | undefined;
  let growth = 0;
  for (const line of diff.split(/\r?\n/)) {
    const [, sign, number, text = ''] = /^([-+ ]) *(\d+)(?: (.*))?$/s.exec(line) ?? [];
    if (!sign) {
      hunk = undefined;
      continue;
    }
    if (!hunk) {
      const oldStart = Number(number) - (sign === '+' ? growth : 0);
      hunk = { oldStart, oldLines: 0, newStart: oldStart + growth, newLines: 0, lines: [] };
      hunks.push(hunk);
    }
    hunk.lines.push(sign + text);
    hunk.oldLines += Number(sign !== '+');
    hunk.newLines += Number(sign !== '-');
    growth += Number(sign === '+') - Number(sign === '-');
  }
  return hunks;
}

/** Older logs have no patch, only the diff that pi showed. */
function diffsIn(details: unknown): FileDiff[] | undefined {
  const { patch, diff } = z.object({ patch: optionalText, diff: optionalText }).safeParse(details).data ?? {};
  const file = /^\+\+\+ ([^\t\n]+)/m.exec(patch ?? '')?.[1];
  if (patch && file) return patchDiff(file, patch);
  const hunks = numberedHunks(diff ?? '');
  return hunks.length > 0 ? [diffOf('', 'modified', hunks)] : undefined;
}

function result(message: LogRecord): Result {
  const output = said(blocks.parse(message.content));
  const common = { type: 'result', id: z.string().parse(message.toolCallId), ...output } as const;
  const exit = message.isError ? /Command exited with code (\d+)$/.exec(output.text.slice(-40)) : null;
  if (exit) return { ...common, status: 'ok', exitCode: Number(exit[1]) };
  return { ...common, status: message.isError ? 'error' : 'ok', diffs: diffsIn(message.details) };
}

function messageItems(message: LogRecord, step: string): Item[] | undefined {
  switch (message.role) {
    case 'user':
      return [{ type: 'prompt', ...said(blocks.parse(message.content)) }];
    case 'assistant':
      return assistant(message, step);
    case 'toolResult':
      return [result(message)];
    case 'bashExecution':
      return message.excludeFromContext ? [] : [{ type: 'aside', text: `$ ${message.command}\n${message.output}` }];
    case 'custom':
      return [{ type: 'aside', text: said(blocks.parse(message.content)).text }];
    default:
      return message.role === 'system' ? [] : undefined;
  }
}

function entryItems(record: LogRecord, step: string): Item[] | undefined {
  switch (record.type) {
    case 'message':
      return messageItems(fields.parse(record.message), step);
    case 'custom_message':
      return messageItems({ ...record, role: 'custom' }, step);
    case 'compaction':
      return [{ type: 'summary', text: z.string().parse(record.summary), until: String(record.firstKeptEntryId) }];
    case 'branch_summary':
      return [{ type: 'aside', text: z.string().parse(record.summary) }];
    case 'session_info':
      return [{ type: 'title', text: optionalText.parse(record.name) ?? '' }];
    default:
      return /^(session|model_change|thinking_level_change|label|custom)$/.test(String(record.type)) ? [] : undefined;
  }
}

export const pi: Format = {
  agent: 'pi',
  folders: () => [path.join(agentHome('PI_CODING_AGENT_DIR', '.pi/agent'), 'sessions')],
  header: ({ type, id, cwd }) =>
    type === 'session' && typeof id === 'string' && typeof cwd === 'string' ? { id, folder: cwd } : undefined,
  survey: () =>
    treeSurvey(({ type, id, parentId }) =>
      type !== 'session' && typeof id === 'string'
        ? { id, parent: optionalText.parse(parentId), leaf: true, forks: true }
        : undefined,
    ),
  reader() {
    let step = 0;
    return (record) => {
      const items = entryItems(record, String(step++));
      return items && [{ type: 'mark', id: String(record.id) }, ...items];
    };
  },
};
