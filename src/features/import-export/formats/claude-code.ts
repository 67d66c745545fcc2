import path from 'node:path';
import { z } from 'zod';
import { mayHoldTests } from '../../../audit/test-changes/test-files.ts';
import { type FileDiff, hunkSchema } from '../../../protocol/events/diff.ts';
import type { Todo } from '../../../protocol/events/events.ts';
import {
  agentHome,
  type Block,
  blocks,
  call,
  count,
  diffOf,
  fields,
  optionalText,
  reasoning,
  said,
  wholeFileDiff,
} from './content.ts';
import type { Call, Format, Item, LogRecord, Part, Result } from './format.ts';
import { treeSurvey } from './surveys.ts';

const bookkeeping =
  /^(system|progress|file-history-snapshot|queue-operation|(permission-)?mode|last-prompt|pr-link|agent-name|bridge-session|api-request.*|tools-used)$/;

/** Claude Code writes these tags into user messages itself. */
const injected = /^\s*<(system-reminder|local-command-\w+|ide_\w+)>/;
const asides = /^\s*<(bash-\w+|task-notification)>/;

const slashCommand = /^\s*<command-(name|message)>/;

const userSchema = z.object({ content: blocks });
const assistantSchema = z.object({
  id: optionalText,
  model: z.string().catch('unknown'),
  content: blocks,
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    })
    .nullish(),
});
/** Input that reached the model during a turn. The user typed it unless it has another mode or origin. */
const queuedSchema = z.object({
  prompt: blocks,
  commandMode: z.string().catch('prompt'),
  origin: z.object({ kind: z.string() }).catch({ kind: 'human' }),
  isMeta: z.boolean().catch(false),
});
const changeSchema = z.object({
  type: optionalText,
  filePath: z.string(),
  content: optionalText,
  structuredPatch: z.array(hunkSchema),
});

function diffsIn({ toolUseResult }: LogRecord): FileDiff[] | undefined {
  const change = changeSchema.safeParse(toolUseResult).data;
  if (!change) return undefined;
  return change.type === 'create'
    ? [wholeFileDiff(change.filePath, 'added', change.content ?? '')]
    : [diffOf(change.filePath, 'modified', change.structuredPatch)];
}

const originalSchema = z.object({
  filePath: z.string().refine(mayHoldTests),
  originalFile: z.string().min(1).max(200_000).optional(),
  originalFileContents: z.string().max(200_000).optional(),
});

function originalIn({ toolUseResult }: LogRecord): string | undefined {
  const { originalFile, originalFileContents } = originalSchema.safeParse(toolUseResult).data ?? {};
  return originalFile ?? originalFileContents;
}

function result(block: Block, record: LogRecord): Result {
  const named = (piece: Block) =>
    piece.type === 'tool_reference' ? { ...piece, text: optionalText.parse(piece.tool_name) } : piece;
  const output = said(blocks.parse(block.content ?? '').map(named));
  const common = { type: 'result', id: z.string().parse(block.tool_use_id), ...output } as const;
  if (!block.is_error) return { ...common, status: 'ok', diffs: diffsIn(record), original: originalIn(record) };
  const exit = /^Exit code (\d+)/.exec(output.text);
  if (exit) return { ...common, status: 'ok', exitCode: Number(exit[1]) };
  return { ...common, status: output.text.startsWith("The user doesn't want") ? 'rejected' : 'error' };
}

/** Reads a user message. A slash command is logged in tags, and is restored to what was typed. */
function spoken(content: Block[]): Item {
  const { text, images } = said(content.filter((block) => !injected.test(block.text ?? '')));
  if (text.startsWith('[Request interrupted by user')) return { type: 'end', outcome: 'interrupted' };
  if (asides.test(text)) return { type: 'aside', text };
  if (!slashCommand.test(text)) return { type: 'prompt', text, images };
  const inTag = (name: string) => new RegExp(`<command-${name}>(.*?)</command-${name}>`, 's').exec(text)?.[1] ?? '';
  return { type: 'prompt', text: `${inTag('name')} ${inTag('args')}`.trim(), images, command: true };
}

const isResult = ({ type }: Block) => type === 'tool_result';

function user(record: LogRecord): Item[] {
  const { content } = userSchema.parse(record.message);
  if (record.isCompactSummary) return [{ type: 'summary', text: said(content).text }];
  const results = content.filter(isResult).map((block) => result(block, record));
  return record.isMeta ? results : [...results, spoken(content)];
}

function attachment(record: LogRecord): Item[] {
  if (fields.safeParse(record.attachment).data?.type !== 'queued_command') return [];
  const { prompt, commandMode, origin, isMeta } = queuedSchema.parse(record.attachment);
  const typed = commandMode === 'prompt' && origin.kind === 'human' && !isMeta;
  return [typed ? spoken(prompt) : { type: 'aside', text: said(prompt).text }];
}

function partOf(block: Block): Part | [] {
  if (block.type === 'tool_use') return call(block.id, block.name, block.input);
  if (block.type.endsWith('thinking')) return reasoning(block.thinking, block.signature);
  return block.type === 'text' ? { type: 'text', text: block.text ?? '' } : [];
}

function assistant(record: LogRecord): Item[] {
  const { id, model, content, usage } = assistantSchema.parse(record.message);
  if (record.isApiErrorMessage) return [{ type: 'end', outcome: 'failed', message: said(content).text }];
  if (model === '<synthetic>') return [];
  const step = id ?? String(record.uuid);
  const speaker = { provider: 'anthropic', model, wire: 'messages' } as const;
  const reply: Item = { type: 'reply', step, speaker, parts: content.flatMap(partOf) };
  if (!usage) return [reply];
  const { input_tokens: input, output_tokens: output } = usage;
  const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
  return [reply, { type: 'usage', request: step, usage: { input, output, cacheRead, cacheWrite } }];
}

function conversation(record: LogRecord): Item[] | undefined {
  if (record.isSidechain) return [];
  if (record.type === 'user') return user(record);
  if (record.type === 'assistant') return assistant(record);
  if (record.type === 'attachment') return attachment(record);
  return bookkeeping.test(String(record.type)) ? [] : undefined;
}

function reader(): ReturnType<Format['reader']> {
  const tasks = new TaskList();
  let namedByUser = false;
  return (record) => {
    const text = record.customTitle ?? record.aiTitle ?? (record.type === 'summary' && record.summary);
    if (typeof text !== 'string') return conversation(record)?.map((item) => tasks.follow(item));
    if (namedByUser && !record.customTitle) return [];
    namedByUser = Boolean(record.customTitle);
    return [{ type: 'title', text, of: optionalText.parse(record.leafUuid) ?? undefined }];
  };
}

/** A command that the user ran beside the conversation may hang off any record, and is no sign of a rewind. */
function movesOn(content: Block[]): boolean {
  const item = spoken(content);
  const written = item.type === 'prompt' && !item.command && (item.text !== '' || item.images.length > 0);
  return written || content.some(isResult);
}

function linkOf({ type, uuid, parentUuid, logicalParentUuid, isSidechain, isMeta, message }: LogRecord) {
  if (typeof uuid !== 'string' || isSidechain) return undefined;
  const content = type === 'user' ? userSchema.safeParse(message).data?.content : undefined;
  const parent = optionalText.parse(parentUuid ?? logicalParentUuid);
  const byModel = type === 'assistant' && fields.safeParse(message).data?.model !== '<synthetic>';
  const leaf = content ? !isMeta && movesOn(content) : byModel;
  return { id: uuid, parent, leaf, forks: content !== undefined && !content.some(isResult) };
}

export const claudeCode: Format = {
  agent: 'Claude Code',
  folders: () => [path.join(agentHome('CLAUDE_CONFIG_DIR', '.claude'), 'projects')],
  header({ sessionId, uuid, cwd, isSidechain }, file) {
    if (typeof sessionId !== 'string' || typeof uuid !== 'string') return undefined;
    // A resumed session's log begins with records that bear the id of the one before it.
    const id = /^[\da-f-]{36}(?=\.jsonl$)/.exec(path.basename(file))?.[0] ?? sessionId;
    return { id, folder: optionalText.parse(cwd) ?? undefined, subAgent: isSidechain === true };
  },
  survey: () => treeSurvey(linkOf),
  reader,
};

const statuses = new Map<unknown, Todo['status']>([
  ['pending', 'pending'],
  ['in_progress', 'active'],
  ['completed', 'done'],
]);

/** Claude Code's to-do list, which `TaskCreate` and `TaskUpdate` change one entry at a time. */
class TaskList {
  readonly #tasks = new Map<string, Todo>();
  /** The calls that await their results. */
  readonly #calls = new Map<string, Call>();
  #created = 0;

  /** Returns the item, with the whole list if it is the result of a change. */
  follow(item: Item): Item {
    for (const part of item.type === 'reply' ? item.parts : []) {
      if (part.type === 'call' && /^Task(Create|Update)$/.test(part.name)) this.#calls.set(part.id, part);
    }
    if (item.type !== 'result') return item;
    const call = this.#calls.get(item.id);
    this.#calls.delete(item.id);
    if (!call || item.status !== 'ok' || typeof call.input === 'string') return item;
    if (call.name === 'TaskCreate') this.#create(call.input, item.text);
    else this.#update(call.input);
    return { ...item, todos: [...this.#tasks.values()] };
  }

  #create({ subject }: Record<string, unknown>, answer: string): void {
    this.#created++;
    const id = /^Task #(\w+)/.exec(answer)?.[1] ?? String(this.#created);
    this.#tasks.set(id, { text: optionalText.parse(subject) ?? '', status: 'pending' });
  }

  #update({ taskId, subject, status }: Record<string, unknown>): void {
    const id = String(taskId);
    const task = this.#tasks.get(id);
    if (!task || status === 'deleted') this.#tasks.delete(id);
    else
      this.#tasks.set(id, {
        text: optionalText.parse(subject) ?? task.text,
        status: statuses.get(status) ?? task.status,
      });
  }
}
