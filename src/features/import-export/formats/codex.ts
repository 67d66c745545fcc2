import path from 'node:path';
import { z } from 'zod';
import type { FileDiff } from '../../../protocol/events/diff.ts';
import { parseObject } from '../../../protocol/text/parse-object.ts';
import { patchTool } from '../../../protocol/tools.ts';
import {
  agentHome,
  blocks,
  call,
  count,
  fields,
  optionalText,
  patchDiff,
  reasoning,
  said,
  wholeFileDiff,
} from './content.ts';
import type { Call, Format, Item, LogRecord, Part, Result, Said, Speaker, Survey } from './format.ts';
import { undoSurvey } from './surveys.ts';

/** Codex writes these into user messages itself, and not every log labels them. */
const injected =
  /^\s*(# AGENTS\.md instructions|<\/?(environment_context|user_instructions|turn_aborted|skill|image)\b)/;
/** Codex reports events to the model in user messages with these tags. */
const asides = /^\s*<(subagent_notification|user_shell_command)>/;
/** The first words of Codex's summary, among the messages that replace a compacted history. */
const summaryLead = 'Another language model started to solve this problem';

const messageSchema = z.object({
  content: blocks,
  internal_chat_message_metadata_passthrough: z
    .object({ content_item_kinds: z.array(z.string()) })
    .optional()
    .catch(undefined),
});
const usageSchema = z.object({
  input_tokens: count,
  cached_input_tokens: count,
  cache_write_input_tokens: count,
  output_tokens: count,
});
const countsSchema = z.object({ total_token_usage: z.object({ total_tokens: count }), last_token_usage: z.unknown() });
const changesSchema = z.record(
  z.string(),
  z.object({ type: optionalText, unified_diff: optionalText, content: optionalText }),
);
/** Older logs hold a command's result as JSON inside the text. */
const wrappedSchema = z.object({ output: z.string(), metadata: z.object({ exit_code: z.int() }) });

const payloadOf = (record: LogRecord) => fields.safeParse(record.payload).data ?? {};

function usersOwn(payload: LogRecord): Said {
  const { content, internal_chat_message_metadata_passthrough: labels } = messageSchema.parse(payload);
  const isOwn = (index: number) => /^(user\.|unknown)/.test(labels?.content_item_kinds[index] ?? 'unknown');
  const byCodex = (text: string) => injected.test(text) || asides.test(text);
  return said(content.filter(({ text }, index) => isOwn(index) && !byCodex(text ?? '')));
}

function userItems(payload: LogRecord): Item[] {
  const told = blocks.parse(payload.content).flatMap(({ text }) => (text && asides.test(text) ? text : []));
  return [...told.map((text): Item => ({ type: 'aside', text })), { type: 'prompt', ...usersOwn(payload) }];
}

/** Empty where the provider wrote the summary, and encrypted it. */
function summaryIn({ message, replacement_history: history }: LogRecord): string {
  const kept = z.array(fields).catch([]).parse(history);
  const texts = kept.map(({ content }) => said(blocks.catch([]).parse(content)).text);
  return optionalText.parse(message) || (texts.findLast((text) => text.startsWith(summaryLead)) ?? '');
}

/** The call that an event tells of. */
function subjectOf(payload: LogRecord): LogRecord {
  const about = fields.safeParse(payload.item).data ?? payload;
  return { ...about, id: about.call_id ?? about.id };
}

function usageItem(request: string, written: unknown): Item {
  const { input_tokens: all, output_tokens: output, ...cache } = usageSchema.parse(written);
  const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = cache;
  const input = Math.max(0, all - cacheRead - cacheWrite);
  return { type: 'usage', request, usage: { input, output, cacheRead, cacheWrite } };
}

/** In "code mode" every call is JavaScript. The commands or the patch that it spells out say what it is for. */
function scriptMeaning(script: string): Call['meaning'] {
  const after = (lead: string) =>
    [...script.matchAll(new RegExp(String.raw`${lead}\s*("[^"\\]*(?:\\.[^"\\]*)*")`, 'g'))].flatMap(
      ([, literal]) => optionalText.parse(parseObject(`{"text":${literal}}`)?.text) ?? [],
    );
  const [commands, [patch]] = [after(String.raw`\bcmd"?:`), after(String.raw`apply_patch\(`)];
  if (patch) return { tool: patchTool, args: { patch } };
  if (commands.length > 0) return { tool: 'shell', args: { command: commands.join('\n') } };
  return { tool: 'script', args: { script } };
}

function diffsIn(changes: unknown): FileDiff[] {
  return Object.entries(changesSchema.catch({}).parse(changes)).flatMap(([file, { type, unified_diff, content }]) =>
    unified_diff
      ? patchDiff(file, unified_diff)
      : wholeFileDiff(file, type === 'delete' ? 'deleted' : 'added', content ?? ''),
  );
}

class Reader {
  readonly #speaker: Speaker = { provider: 'openai', model: 'unknown', wire: 'responses' };
  #step = 0;
  /** Newer logs count each request in a record of its own, and again in a running total. */
  #countsRequests = false;
  #total = 0;
  /** What events have said of calls whose results are yet to come, by call id. */
  readonly #facts = new Map<unknown, Pick<Result, 'exitCode' | 'diffs'>>();
  /** The id of the running script, whose commands and patches are reported under other ids. */
  #script?: string;

  read(record: LogRecord): Item[] | undefined {
    const payload = payloadOf(record);
    switch (record.type) {
      case 'session_meta':
        this.#speaker.provider = optionalText.parse(payload.model_provider) ?? 'openai';
        return [];
      case 'turn_context':
        this.#speaker.model = optionalText.parse(payload.model) ?? this.#speaker.model;
        return [];
      case 'token_usage_record':
        this.#countsRequests = true;
        return [usageItem(String(payload.response_id), payload.usage)];
      case 'compacted':
        return [{ type: 'summary', text: summaryIn(payload) }];
      case 'response_item':
        return this.#item(payload);
      case 'event_msg':
        return this.#event(payload);
      default:
        return record.type === 'world_state' ? [] : undefined;
    }
  }

  #item(payload: LogRecord): Item[] | undefined {
    const reply = (part: Part): Item[] => [
      { type: 'reply', step: String(this.#step), speaker: { ...this.#speaker }, parts: [part] },
    ];
    switch (payload.type) {
      case 'message':
        if (payload.role === 'assistant')
          return reply({ type: 'text', text: said(blocks.parse(payload.content)).text });
        return payload.role === 'user' ? userItems(payload) : [];
      case 'reasoning':
        return reply(reasoning(said(blocks.parse(payload.summary ?? [])).text, payload.encrypted_content));
      case 'function_call':
        return reply(call(payload.call_id, payload.name, payload.arguments));
      case 'local_shell_call':
        return reply(call(payload.call_id, 'shell', payload.action));
      case 'custom_tool_call': {
        const made = call(payload.call_id, payload.name, payload.input);
        if (made.name !== 'exec') return reply(made);
        this.#script = made.id;
        return reply({ ...made, meaning: scriptMeaning(String(payload.input)) });
      }
      case 'function_call_output':
      case 'custom_tool_call_output':
        this.#step++;
        return [this.#result(payload)];
      default:
        return /^(additional_tools|web_search_call|ghost_snapshot|compaction)$/.test(String(payload.type))
          ? []
          : undefined;
    }
  }

  #result(payload: LogRecord): Result {
    const id = z.string().parse(payload.call_id);
    const written = said(blocks.parse(payload.output));
    const wrapped = written.text.startsWith('{') ? wrappedSchema.safeParse(parseObject(written.text)).data : undefined;
    const output = { ...written, text: wrapped?.output ?? written.text };
    const head = output.text.slice(0, 200);
    const exit = /^(?:Process exited with code|Exit code:) (\d+)$/m.exec(head);
    const failed = /^(Script failed|apply_patch verification failed)/.test(head);
    const facts = { exitCode: exit ? Number(exit[1]) : wrapped?.metadata.exit_code, ...this.#facts.get(id) };
    this.#facts.delete(id);
    if (id === this.#script) this.#script = undefined;
    return { type: 'result', id, ...output, status: failed ? 'error' : 'ok', ...facts };
  }

  #event(payload: LogRecord): Item[] {
    if (payload.type === 'turn_aborted') return [{ type: 'end', outcome: 'interrupted' }];
    if (payload.type === 'token_count') return this.#count(payload);
    const about = subjectOf(payload);
    const id = this.#script ?? about.id;
    const known = this.#facts.get(id);
    if (typeof about.exit_code === 'number') this.#facts.set(id, { ...known, exitCode: about.exit_code });
    if (about.changes && (about.status === 'completed' || about.success)) {
      this.#facts.set(id, { ...known, diffs: [...(known?.diffs ?? []), ...diffsIn(about.changes)] });
    }
    return [];
  }

  #count({ info }: LogRecord): Item[] {
    const counts = countsSchema.safeParse(info).data;
    if (this.#countsRequests || !counts || counts.total_token_usage.total_tokens === this.#total) return [];
    this.#total = counts.total_token_usage.total_tokens;
    return [usageItem(String(this.#total), counts.last_token_usage)];
  }
}

function opensTurn(record: LogRecord): boolean {
  const payload = payloadOf(record);
  return payload.role === 'user' && messageSchema.safeParse(payload).success && usersOwn(payload).text !== '';
}

/** A long command's result says only that it is running. Its exit code comes in an event, any number of steps later. */
function survey(): Survey {
  const exitCodes = new Map<unknown, number>();
  const turns = undoSurvey(opensTurn, (record) => {
    const { type, num_turns } = payloadOf(record);
    return type === 'thread_rolled_back' ? count.parse(num_turns) : 0;
  });
  return {
    add(record, line) {
      turns.add(record, line);
      const { id, exit_code: code } = record.type === 'event_msg' ? subjectOf(payloadOf(record)) : {};
      if (Number.isInteger(code)) exitCodes.set(id, Number(code));
    },
    abandoned: turns.abandoned,
    amend: (item) => (item.type === 'result' ? { ...item, exitCode: item.exitCode ?? exitCodes.get(item.id) } : item),
  };
}

export const codex: Format = {
  agent: 'Codex',
  folders: () => ['sessions', 'archived_sessions'].map((name) => path.join(agentHome('CODEX_HOME', '.codex'), name)),
  header(record) {
    const { id, cwd, parent_thread_id, source } = payloadOf(record);
    if (record.type !== 'session_meta' || typeof id !== 'string') return undefined;
    const subAgent = Boolean(parent_thread_id ?? fields.safeParse(source).data?.subagent);
    return { id, folder: optionalText.parse(cwd) ?? undefined, subAgent };
  },
  survey,
  reader() {
    const reader = new Reader();
    return (record) => reader.read(record);
  },
};
