import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { parseObject } from '../../../protocol/text/parse-object.ts';
import { agentHome, type Block, blocks, call, count, fields, optionalText, reasoning, said } from './content.ts';
import type { Format, Header, Item, LogRecord, Part } from './format.ts';
import { undoSurvey } from './surveys.ts';

const bookkeeping =
  /^(metadata$|forked$|context\.(undo|clear|update)|(turn|permission|interaction|plan|plan_mode|task|llm|tools|mcp|cron|goal|profile|prompt|plugin|runtime|subagent|file_history|full_compaction|token_counting|swarm_mode|tower_mode|changeNotifier|interruptionReminder)\.)/;

const messageSchema = z.object({
  role: z.string(),
  content: blocks,
  toolCalls: z.array(fields).catch([]),
  toolCallId: optionalText,
  isError: z.boolean().catch(false),
  origin: z.union([z.string(), z.object({ kind: z.string() }).transform(({ kind }) => kind)]).catch('user'),
});
const usageSchema = z.object({ inputOther: count, output: count, inputCacheRead: count, inputCacheCreation: count });

const partOf = (block: Block): Part | [] =>
  block.type === 'think'
    ? reasoning(block.think, block.encrypted)
    : block.text
      ? { type: 'text', text: block.text }
      : [];

function result(id: unknown, content: unknown, failed: unknown): Item {
  const common = { type: 'result', id: z.string().parse(id), ...said(blocks.parse(content)) } as const;
  const exit = failed ? [...common.text.matchAll(/Command failed with exit code: (-?\d+)/g)].at(-1) : undefined;
  return exit ? { ...common, status: 'ok', exitCode: Number(exit[1]) } : { ...common, status: failed ? 'error' : 'ok' };
}

class Reader {
  /** PROVIDER/ID, or a bare id. */
  #model = 'unknown';
  #step = 0;
  #requests = 0;

  read(record: LogRecord): Item[] | undefined {
    this.#model = optionalText.parse(record.modelAlias ?? record.model) ?? this.#model;
    switch (record.type) {
      case 'context.append_message':
        return this.#message(messageSchema.parse(record.message));
      case 'context.append_loop_event':
        return this.#loopEvent(fields.parse(record.event));
      case 'context.apply_compaction': {
        const { summary = record.contextSummary } = record;
        const text = typeof summary === 'string' ? summary : said(messageSchema.parse(summary).content).text;
        return [{ type: 'summary', text }];
      }
      case 'usage.record': {
        const { inputOther: input, output, ...cache } = usageSchema.parse(record.usage ?? record);
        const usage = { input, output, cacheRead: cache.inputCacheRead, cacheWrite: cache.inputCacheCreation };
        // A reply with no parts names the model of the step that this record closes.
        return [this.#reply([]), { type: 'usage', request: String(this.#requests++), usage }];
      }
      case 'turn.cancel':
        return [{ type: 'end', outcome: 'interrupted' }];
      default:
        return record.type === 'config.update' || bookkeeping.test(String(record.type)) ? [] : undefined;
    }
  }

  #reply(parts: Part[]): Item {
    const cut = this.#model.indexOf('/');
    const provider = cut < 0 ? 'moonshot' : this.#model.slice(0, cut);
    const speaker = { provider, model: this.#model.slice(cut + 1), wire: 'chat' } as const;
    return { type: 'reply', step: String(this.#step), speaker, parts };
  }

  #message({ role, content, toolCalls, toolCallId, isError, origin }: z.infer<typeof messageSchema>): Item[] {
    if (role === 'tool') return [result(toolCallId, content, isError)];
    if (role !== 'assistant') return role === 'user' && origin === 'user' ? [{ type: 'prompt', ...said(content) }] : [];
    this.#step++;
    const calls = toolCalls.map((made) => {
      const { name, arguments: input } = fields.safeParse(made.function).data ?? made;
      return call(made.id, name, input);
    });
    return [this.#reply([...content.flatMap(partOf), ...calls])];
  }

  #loopEvent(event: LogRecord): Item[] | undefined {
    switch (event.type) {
      case 'step.begin':
        this.#step++;
        return [];
      case 'content.part':
        return [this.#reply(blocks.parse([event.part]).flatMap(partOf))];
      case 'tool.call':
        return [this.#reply([call(event.toolCallId, event.name, event.args)])];
      case 'tool.result': {
        const { output, isError } = fields.parse(event.result);
        return [result(event.toolCallId, output, isError)];
      }
      default:
        return event.type === 'step.end' ? [] : undefined;
    }
  }
}

const textOf = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

/** The log is sessions/FOLDER/ID/agents/NAME/wire.jsonl, and says nothing of its session. Files around it do. */
function header({ type, protocol_version, created_at }: LogRecord, file: string): Header | undefined {
  if (type !== 'metadata' || !protocol_version) return undefined;
  const [agents, name] = file.split(path.sep).slice(-3);
  const id = String(created_at);
  if (agents !== 'agents') return { id };
  const session = path.resolve(file, '../../..');
  const state = parseObject(textOf(path.join(session, 'state.json')));
  const indexed = textOf(path.resolve(session, '../../../session_index.jsonl'))
    .split('\n')
    .findLast((line) => line.includes(JSON.stringify(path.basename(session))));
  return {
    id,
    folder: optionalText.parse(state?.workDir ?? state?.cwd ?? parseObject(indexed ?? '')?.workDir) ?? undefined,
    title: optionalText.parse(state?.title) ?? undefined,
    subAgent: name !== 'main',
  };
}

function opensTurn({ type, message }: LogRecord): boolean {
  const appended = type === 'context.append_message' ? messageSchema.safeParse(message).data : undefined;
  return appended?.role === 'user' && appended.origin === 'user';
}

export const kimiCode: Format = {
  agent: 'Kimi Code',
  folders: () => [path.join(agentHome('KIMI_CODE_HOME', '.kimi-code'), 'sessions')],
  header,
  survey: () =>
    undoSurvey(opensTurn, (record) => {
      if (record.type === 'context.clear') return Number.POSITIVE_INFINITY;
      return record.type === 'context.undo' ? count.parse(record.count) : 0;
    }),
  reader() {
    const reader = new Reader();
    return (record) => reader.read(record);
  },
};
