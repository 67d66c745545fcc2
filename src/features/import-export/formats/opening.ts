import type { Item } from './format.ts';

/** The user's first words. A slash command that the model did not answer, such as /clear, gives way to the next. */
export class Opening {
  text?: string;
  settled = false;

  add(item: Item): void {
    if (this.settled) return;
    if (item.type === 'reply') this.settled = this.text !== undefined;
    if (item.type !== 'prompt' || !item.text.trim()) return;
    this.text = item.text;
    this.settled = !item.command;
  }
}
