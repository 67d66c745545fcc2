// Turns the items of another agent's log into our events, holding no more than one step at a time.
import { shorten } from '../../context/entries.ts';
import type { Item } from '../../extensions/importers/format.ts';
import type { Attachment } from '../../protocol/attachments.ts';
import type { Usage } from '../../protocol/models.ts';
import { prompt } from '../../workspace/prompt-files.ts';
import { type Step, storeImages, tellStep } from './retold-step.ts';
import { importNote, type SessionDraft } from './session-draft.ts';

/** In characters. */
const longestAside = 12_000;

type Ending = { outcome: 'completed' | 'interrupted' | 'failed'; message?: string };

export class Retelling {
  readonly added = { messages: 0, calls: 0 };
  /** The log's own title, and the user's first words. */
  title?: string;
  opening?: string;
  readonly #draft: SessionDraft;
  #step?: Step;
  /** A request may be counted before its reply is logged. */
  readonly #usages = new Map<string, Usage>();
  /** The last event before each mark. */
  readonly #marks = new Map<string, number>();
  #unplacedMarks: string[] = [];
  /** The model has had its say, so the user's next words are no interjection. */
  #answered = true;

  constructor(draft: SessionDraft) {
    this.#draft = draft;
  }

  async add(item: Item, at: number): Promise<void> {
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
      case 'summary': {
        await this.#closeStep();
        const through = this.#marks.get(item.until ?? '') ?? draft.state.seq;
        const text = shorten(item.text, longestAside);
        // As a revision made for the limit, it takes the place of what it covers once the session goes on.
        if (text.trim()) draft.add({ type: 'summary.revised', text, author: 'model', cause: 'limit', through }, at);
        break;
      }
      case 'mark':
        this.#unplacedMarks.push(item.id);
        break;
      case 'end':
        await this.#closeStep();
        this.#endTurn(item, at);
        break;
      case 'title':
        this.title = item.text || this.title;
    }
  }

  async finish(): Promise<void> {
    await this.#closeStep();
    this.#endTurn({ outcome: this.#answered ? 'completed' : 'interrupted' });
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
    this.opening ??= words;
    this.added.messages++;
  }

  /** Resolves to whether a call of the step has no result. */
  async #closeStep(): Promise<boolean> {
    const step = this.#step;
    this.#step = undefined;
    const calls = step?.parts.filter((part) => part.type === 'call') ?? [];
    if (step && step.parts.length > 0) {
      this.#startTurn(step.at);
      await tellStep(step, [...this.#usages.values()], this.#draft);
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
