// The fold from a session's events, and its streaming reply, to what an editor is told.

import type { SessionUpdate, ToolCall } from '@agentclientprotocol/sdk';
import type { EngineLink } from '../../protocol/engine-link.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { proposalWords } from '../../protocol/text/memory-words.ts';
import type { LiveUpdate } from '../../protocol/views/live.ts';
import type { SessionState, SessionSummary } from '../../protocol/views/session-state.ts';
import { howToAnswer } from '../memory-hint.ts';
import { toolCall, toolResult } from './tool-calls.ts';

const planStatus = { pending: 'pending', active: 'in_progress', done: 'completed' } as const;

export class Updates {
  readonly root: string;
  readonly #emit: (update: SessionUpdate) => void;
  readonly #titles = new Map<string, string>();
  readonly #open = new Map<string, { call: ToolCall; subject: string }>();
  /** The kinds of chunk in which the current reply has already been sent. */
  readonly #streamed = new Set<string>();
  /** This is set when the last update was text. An editor joins texts, so text from another `part` needs a break first. */
  #last?: { kind: string; part: unknown };

  constructor(root: string, emit: (update: SessionUpdate) => void) {
    this.root = root;
    this.#emit = emit;
  }

  name({ id, title }: SessionSummary): void {
    this.#titles.set(id, title);
  }

  openCall(callId = ''): ToolCall | undefined {
    return this.#open.get(callId)?.call;
  }

  /** Sends Sightline's own words, in a paragraph of their own. */
  aside(text: string): void {
    this.#say('answer', text, Symbol());
  }

  stream(update: LiveUpdate): void {
    if (update.type === 'append') {
      this.#streamed.add(this.#say(update.part, update.text, update.index));
    } else if (update.type === 'reset') {
      const { retry } = update.live;
      if (retry) this.aside(`${retry.why.replace(/\.$/, '')}. Retry ${retry.attempt}.`);
      this.#streamed.clear();
      if (this.#last) this.#last.part = undefined;
    }
  }

  usage({ contextTokens: used, epoch, usage: { cost } }: SessionState): void {
    const spent = cost === undefined ? undefined : { amount: cost, currency: 'USD' };
    if (epoch) this.#emit({ sessionUpdate: 'usage_update', used, size: epoch.contextWindow, cost: spent });
  }

  /** Sends a stored event of a loaded session. The user's messages are sent too, since the editor has not seen them. */
  async replay(event: SessionEvent, link: EngineLink): Promise<void> {
    if (event.type === 'session.configured') return;
    if (event.type !== 'user.message') return this.tell(event, true);
    this.#say('user', event.text, event.seq);
    for (const { blob, mediaType: mimeType } of event.attachments ?? []) {
      const data = mimeType.startsWith('image/') && (await link.call('blob.read', { blob }).catch(() => ''));
      if (data) this.#emit({ sessionUpdate: 'user_message_chunk', content: { type: 'image', mimeType, data } });
    }
  }

  /** For a sub-agent, only proposed memories and tool calls are sent, each call labelled with the sub-agent's title. */
  tell(event: SessionEvent, own: boolean): void {
    switch (event.type) {
      case 'tool.called': {
        const call = toolCall(event, this.root);
        if (!own) call.title = `[${this.#titles.get(event.sessionId) || 'sub-agent'}] ${call.title}`;
        this.#open.set(event.callId, { call, subject: event.subject });
        this.#last = undefined;
        this.#emit({ sessionUpdate: 'tool_call', ...call });
        break;
      }
      case 'tool.started':
        this.#emit({ sessionUpdate: 'tool_call_update', toolCallId: event.callId, status: 'in_progress' });
        break;
      case 'tool.finished': {
        const subject = this.#open.get(event.callId)?.subject ?? '';
        this.#open.delete(event.callId);
        this.#emit({ sessionUpdate: 'tool_call_update', ...toolResult(event, subject, this.root) });
        break;
      }
      case 'memory.proposed':
        this.aside(`${proposalWords(event)} ${howToAnswer(event)}`);
        break;
      default:
        if (own) this.#tellOwn(event);
    }
  }

  #tellOwn(event: SessionEvent): void {
    switch (event.type) {
      case 'turn.started':
        this.#last = undefined;
        break;
      case 'model.replied':
        for (const part of event.parts) {
          if (part.type !== 'call' && !this.#streamed.has(chunkKind(part.type))) this.#say(part.type, part.text, part);
        }
        break;
      case 'notice':
      case 'warning.raised':
        this.aside(event.text);
        break;
      case 'todos.updated':
        this.#emit({
          sessionUpdate: 'plan',
          entries: event.todos.map(({ text, status }) => ({
            content: text,
            priority: 'medium',
            status: planStatus[status],
          })),
        });
        break;
      case 'session.configured':
        this.#emit({ sessionUpdate: 'current_mode_update', currentModeId: event.config.mode });
        break;
      case 'session.titled':
        this.#emit({ sessionUpdate: 'session_info_update', title: event.title });
    }
  }

  #say(type: string, words: string, part: unknown): string {
    const kind = chunkKind(type);
    if (!words) return kind;
    const text = this.#last?.kind === kind && this.#last.part !== part ? `\n\n${words}` : words;
    this.#last = { kind, part };
    this.#emit({ sessionUpdate: kind, content: { type: 'text', text } });
    return kind;
  }
}

function chunkKind(type: string) {
  if (type === 'user') return 'user_message_chunk';
  return type === 'reasoning' ? 'agent_thought_chunk' : 'agent_message_chunk';
}
