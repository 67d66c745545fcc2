// What the user has read of a reply is kept when the reply is cut off, by them or by the death of the process.
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Reply } from '../../protocol/events/conversation.ts';
import { noUsage, type Origin, originSchema } from '../../protocol/events/models.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';
import type { SessionLog } from '../session/session-log.ts';

/** `steps` is the number of replies before it, which tells a copy that was left behind from one that is due. */
const savedSchema = z.object({ steps: z.int(), origin: originSchema, text: z.string(), durationMs: z.number() });
type Saved = z.infer<typeof savedSchema>;

export const cutReply = (origin: Origin, text: string, usage = noUsage): Reply => ({
  origin,
  parts: [{ type: 'answer', text }],
  stop: 'cut',
  usage,
});

/** The copy on disk of a session's streaming reply. It matters only after a crash, so no failure here fails a step. */
export class ReplyCopy {
  readonly #log: SessionLog;
  readonly #file: string;

  constructor(log: SessionLog, home: string) {
    this.#log = log;
    this.#file = path.join(home, 'outputs', log.id, 'reply.streaming');
  }

  save(reply: Omit<Saved, 'steps'>): void {
    try {
      fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      const saved: Saved = { ...reply, steps: this.#log.state.steps };
      writeFileAtomic.sync(this.#file, JSON.stringify(saved), { mode: 0o600, fsync: false });
    } catch {
      // The disk may be full.
    }
  }

  /** The reply that a dead process was streaming, unless that process lived to store it. */
  read(): Saved | undefined {
    try {
      const saved = savedSchema.parse(parseObject(fs.readFileSync(this.#file, 'utf8')));
      return saved.steps === this.#log.state.steps ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  remove(): void {
    try {
      fs.unlinkSync(this.#file);
      fs.rmdirSync(path.dirname(this.#file));
    } catch {
      // There was no copy, or the folder holds the session's saved output too.
    }
  }
}
