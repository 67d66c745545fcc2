// The one way in which a forge's text reaches a model. It travels as an attachment, beside the user's words and never
// among them, so nothing in it is expanded, pinned, or kept as what the user asked.
import { stripVTControlCharacters } from 'node:util';
import type { Note } from '../../context/notes.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { type Attachment, forgeTextType } from '../../protocol/events/attachments.ts';
import type { Workdir } from '../session/workdir.ts';

/** In characters. */
const longestText = 40_000;
const longestCaption = 200;

const unseen = String.raw`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
/** Emoji and several scripts need a joiner or a variation selector after a visible character. */
const needed = String.raw`(?<=[^\p{ASCII}])(?<!${unseen})(\ufe0f\u200d|[\u200c\u200d\ufe0f])`;
const hidden = new RegExp(String.raw`${needed}|(?![\t\n])${unseen}`, 'gu');

/** The tags that have a meaning in Sightline's prompts, and the special tokens of chat templates. */
const ownTag =
  /<(?=\s*\/?\s*(?:sightline|forge-text|pin\b|request\b|interjection|transcript|(call|result) tool)|[|｜])/gi;

const spelt = (character: string) => `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`;

/** Removes terminal escapes and secrets, and spells out invisible characters, so the user sees what the model reads. */
export function plainForgeText(text: string, redact: (text: string) => string): string {
  const lines = stripVTControlCharacters(text.toWellFormed()).replace(/\r\n?/g, '\n');
  return redact(lines).replace(hidden, (character, kept) => kept ?? spelt(character));
}

/** `head` is the share of the room that goes to the beginning. */
function bounded(text: string, head: number): string {
  if (text.length <= longestText) return text;
  const room = longestText - 100;
  const [start, end] = [text.slice(0, room * head), text.slice(-room * (1 - head))];
  return [start, prompt('forge-text', 'cut', { count: text.length - room }), end].join('\n').toWellFormed();
}

interface ForgeText {
  /** Sightline's own words, such as "Issue #42" or "Log of a failed check". They may become a session's title. */
  name: string;
  /** The forge's words for it, such as an issue's title or a check's name. */
  caption?: string;
  text: string;
  /** What matters most in a text that is too long. For a log it is the end. */
  keep?: 'start' | 'end';
}

/** Stores an issue, a log or review comments. The result goes among the `attachments` of a message. */
export async function attachForgeText(workdir: Workdir, { name, caption, text, keep }: ForgeText): Promise<Attachment> {
  const redact = await workdir.secrets.redactor();
  const stored = bounded(plainForgeText(text, redact), keep === 'end' ? 0.1 : 0.7);
  return {
    name,
    blob: workdir.ledger.blobs.put(Buffer.from(stored)),
    mediaType: forgeTextType,
    caption: caption && plainForgeText(caption, redact).replace(/\s+/g, ' ').slice(0, longestCaption).toWellFormed(),
  };
}

/** The text is cleaned again, since an import may have brought it. It cannot hold `code`, which is from its own hash. */
export function forgeTextNote({ ledger, secrets }: Workdir, { blob }: Attachment): Note {
  const stored = ledger.blobs.read(blob)?.toString() ?? prompt('forge-text', 'missing');
  const safe = bounded(plainForgeText(stored, secrets.knownRedactor()), 0.5).replace(ownTag, '&lt;');
  const text = prompt('forge-text', '', { code: blob.slice(0, 12), text: safe.replace(/^/gm, '> ') });
  return { type: 'note.added', topic: 'attached', text: prompt('notes', '', { text }) };
}
