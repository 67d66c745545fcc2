import path from 'node:path';
import { z } from 'zod';
import { type FileDiff, hunkSchema } from '../../protocol/diff.ts';
import {
  agentHome,
  type Block,
  blocks,
  call,
  count,
  diffOf,
  optionalText,
  reasoning,
  said,
  wholeFileDiff,
} from './content.ts';
import type { Format, Item, LogRecord, Part, Result } from './format.ts';
import { treeSurvey } from './surveys.ts';

const bookkeeping =
  /^(system|attachment|progress|file-history-snapshot|queue-operation|(permission-)?mode|last-prompt|pr-link|agent-name)$/;

/** What Claude Code itself writes in the user's place. */
const injected = /^\s*<(system-reminder|local-command-\w+|ide_\w+)>/;
const asides = /^\s*<(bash-\w+|task-notification)>/;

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

function result(block: Block, record: LogRecord): Result {
  const output = said(blocks.parse(block.content ?? ''));
  const common = { type: 'result', id: z.string().parse(block.tool_use_id), ...output } as const;
  if (!block.is_error) return { ...common, status: 'ok', diffs: diffsIn(record) };
  const exit = /^Exit code (\d+)/.exec(output.text);
  if (exit) return { ...common, status: 'ok', exitCode: Number(exit[1]) };
  return { ...common, status: output.text.startsWith("The user doesn't want") ? 'rejected' : 'error' };
}

/** A slash command is stored in tags, and given back as it was typed. */
function typed(text: string): string {
  const inTag = (name: string) => new RegExp(`<command-${name}>(.*?)</command-${name}>`, 's').exec(text)?.[1] ?? '';
  return /^\s*<command-(name|message)>/.test(text) ? `${inTag('name')} ${inTag('args')}`.trim() : text;
}

function user(record: LogRecord): Item[] {
  const { content } = userSchema.parse(record.message);
  const results = content.filter(({ type }) => type === 'tool_result').map((block) => result(block, record));
  const { text, images } = said(content.filter((block) => !injected.test(block.text ?? '')));
  if (record.isCompactSummary) return [{ type: 'summary', text }];
  if (record.isMeta) return results;
  if (text.startsWith('[Request interrupted by user')) return [...results, { type: 'end', outcome: 'interrupted' }];
  return [...results, asides.test(text) ? { type: 'aside', text } : { type: 'prompt', text: typed(text), images }];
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

function read(record: LogRecord): Item[] | undefined {
  const title = record.customTitle ?? record.aiTitle ?? (record.type === 'summary' && record.summary);
  if (typeof title === 'string') return [{ type: 'title', text: title }];
  if (record.isSidechain) return [];
  if (record.type === 'user') return user(record);
  if (record.type === 'assistant') return assistant(record);
  return bookkeeping.test(String(record.type)) ? [] : undefined;
}

function linkOf({ type, uuid, parentUuid, logicalParentUuid, isSidechain, message }: LogRecord) {
  if (typeof uuid !== 'string' || isSidechain) return undefined;
  const content = type === 'user' ? userSchema.safeParse(message).data?.content : undefined;
  const parent = optionalText.parse(parentUuid ?? logicalParentUuid);
  const isPrompt = content?.every((block) => block.type !== 'tool_result') ?? false;
  return { id: uuid, parent, leaf: type === 'user' || type === 'assistant', forks: isPrompt };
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
  reader: () => read,
};
