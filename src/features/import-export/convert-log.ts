// Turns the items of another agent's log into our events, holding no more than one step at a time.
import { shorten, type ToolEntry } from '../../context/entries.ts';
import { sectionsWithoutModel, writeDocument } from '../../context/summary-document.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Attachment } from '../../protocol/events/attachments.ts';
import type { Usage } from '../../protocol/events/models.ts';
import { convertStep, type Step, storeImages } from './convert-step.ts';
import type { Item } from './formats/format.ts';
import { FirstPrompt } from './formats/log-file.ts';
import { Pairing } from './pairing.ts';
import { importNote, type SessionDraft } from './session-draft.ts';

/** In characters. */
const longestAside = 12_000;
/** A summary of `longestAside` characters has no room for more calls than this. */
const mostRecentCalls = 200;

type Ending = { outcome: 'completed' | 'interrupted' | 'failed'; message?: string };

export class LogConverter {
  readonly added = { messages: 0, calls: 0 };
  readonly firstPrompt = new FirstPrompt();
  readonly #pairing = new Pairing();
  readonly #draft: SessionDraft;
  #step?: Step;
  /** A request may be counted before its reply is logged. */
  readonly #usages = new Map<string, Usage>();
  /** The last event before each mark. */
  readonly #marks = new Map<string, number>();
  #unplacedMarks: string[] = [];
  /** The model has answered, so the user's next message starts a new turn. */
  #answered = true;
  /** The last summary, and the calls since. */
  #summary = '';
  #recentCalls: ToolEntry[] = [];

  constructor(draft: SessionDraft) {
    this.#draft = draft;
  }

  async add(item: Item, at: number): Promise<void> {
    this.firstPrompt.add(item);
    for (const next of this.#pairing.add({ item, at })) await this.#convert(next.item, next.at);
  }

  async finish(): Promise<void> {
    for (const { item, at } of this.#pairing.finish()) await this.#convert(item, at);
    await this.#closeStep();
    this.#endTurn({ outcome: this.#answered ? 'completed' : 'interrupted' });
  }

  async #convert(item: Item, at: number): Promise<void> {
    const draft = this.#draft;
    switch (item.type) {
      case 'prompt':
        return this.#prompt(item, at);
      case 'reply':
        if (this.#step?.id !== item.step) await this.#closeStep();
        this.#step ??= { id: item.step, at, speaker: item.speaker, parts: [], results: new Map() };
        this.#step.speaker = item.speaker;
        this.#step.parts.push(...item.parts);
        break;
      case 'usage':
        this.#usages.set(item.request, item.usage);
        break;
      case 'result':
        this.#step?.results.set(item.id, { ...item, at });
        this.#unplacedMarks = [];
        break;
      case 'aside':
        await this.#closeStep();
        draft.add(importNote('aside', { agent: draft.agent, text: shorten(item.text, longestAside) }), at);
        break;
      case 'summary':
        await this.#closeStep();
        this.#summarise(item, at);
        break;
      case 'mark':
        this.#unplacedMarks.push(item.id);
        break;
      case 'end':
        await this.#closeStep();
        this.#endTurn(item, at);
    }
  }

  /**
   * The other agent's summary is stored with the cause `limit`, so it replaces what it covers when the session goes on.
   * If the log hides the summary, a poorer one is made from the calls, for use only when the history does not fit.
   */
  #summarise({ text: written, until }: Extract<Item, { type: 'summary' }>, at: number): void {
    const draft = this.#draft;
    const through = this.#marks.get(until ?? '') ?? draft.state.seq;
    const calls = this.#recentCalls.splice(0);
    if (written.trim()) {
      this.#summary = shorten(written, longestAside);
      draft.add({ type: 'summary.revised', text: this.#summary, author: 'model', cause: 'limit', through }, at);
      return;
    }
    const frame = { previous: this.#summary, own: [], limit: longestAside };
    this.#summary = writeDocument(sectionsWithoutModel(frame, calls), frame);
    draft.add({ type: 'summary.revised', text: this.#summary, author: 'code', cause: 'update', through }, at);
    const text = `${draft.agent} compacted the conversation here. Its summary cannot be read, so Sightline wrote one from the calls.`;
    draft.add({ type: 'notice', level: 'info', text });
  }

  async #prompt({ text, images }: Extract<Item, { type: 'prompt' }>, at: number): Promise<void> {
    if (!text.trim() && images.length === 0) return;
    const draft = this.#draft;
    const dangling = await this.#closeStep();
    if (dangling || this.#answered) this.#endTurn({ outcome: dangling ? 'interrupted' : 'completed' });
    const interjected = Boolean(draft.state.turn?.steps);
    this.#startTurn(at);
    const stored = await storeImages(images, draft);
    const attachments = stored.map((image, index): Attachment => ({ name: `Image ${index + 1}`, ...image }));
    const words = text.trim() ? text : prompt('import', 'image-only');
    draft.add({ type: 'user.message', inputId: draft.newId(), text: words, attachments, interjected }, at);
    this.#answered = false;
    this.added.messages++;
  }

  /** Resolves to whether a call of the step has no result. */
  async #closeStep(): Promise<boolean> {
    const step = this.#step;
    this.#step = undefined;
    const calls = step?.parts.filter((part) => part.type === 'call') ?? [];
    if (step && step.parts.length > 0) {
      this.#startTurn(step.at);
      const told = await convertStep(step, [...this.#usages.values()], this.#draft);
      this.#recentCalls = [...this.#recentCalls, ...told].slice(-mostRecentCalls);
      this.#usages.clear();
      this.#answered = calls.length === 0;
      this.added.calls += calls.length;
    }
    for (const id of this.#unplacedMarks.splice(0)) this.#marks.set(id, this.#draft.state.seq);
    return calls.some(({ id }) => !step?.results.has(id));
  }

  #startTurn(at: number): void {
    if (!this.#draft.state.turn) this.#draft.add({ type: 'turn.started' }, at);
  }

  #endTurn({ outcome, message }: Ending, at?: number): void {
    const problem = message ? { code: 'imported', message } : undefined;
    if (this.#draft.state.turn) this.#draft.add({ type: 'turn.ended', outcome, problem }, at);
  }
}
