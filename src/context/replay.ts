import type { Blobs } from '../ledger/blobs.ts';
import { liveBranch } from '../protocol/branch.ts';
import type { SessionEvent } from '../protocol/events.ts';
import { Conversation } from './conversation.ts';
import { Memory } from './memory.ts';
import { Requests } from './requests.ts';

/** The folds that a rewind takes back. */
export class Replay {
  readonly conversation = new Conversation();
  readonly memory = new Memory();
  readonly requests: Requests;

  /** `events` are all of a session's, from its first up to any point. */
  constructor(events: SessionEvent[], blobs: Blobs) {
    this.requests = new Requests(this.conversation, blobs);
    for (const event of liveBranch(events)) this.add(event);
  }

  add(event: SessionEvent): void {
    this.conversation.add(event);
    this.memory.add(event);
  }
}
