// Puts selected lines in the message that the user is writing.
import { closeBeside } from '../beside/beside.ts';
import { putInComposer } from '../composer/composer.tsx';
import { focusComposer } from '../composer/focus.ts';
import { mentionOf } from '../composer/mentions.ts';
import { isNarrow } from '../narrow/screen.ts';
import { addAttachments } from '../state/attachments.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { remember } from '../state/view.ts';
import type { Place } from './viewing.ts';

/** The `read` tool, which serves a mention, may cut what is longer than this. */
const longestMentioned = { line: 2000, all: 8000 };

/**
 * A mention is read when the message is sent. That gives other lines if a running turn edits the file meanwhile, if the
 * file is another session's, or if it is a notebook, which is numbered by its cells. Some names cannot be mentioned.
 */
function mentionIsExact({ path, sessionId }: Place, lines: string[]): boolean {
  const { id, state } = useSession.getState();
  if (state.turn || sessionId !== id || /\.ipynb$|["\n]|^[~'`“「]|^[^\p{L}\p{N}]*$/iu.test(path)) return false;
  return (
    lines.join('\n').length <= longestMentioned.all && lines.every(({ length }) => length <= longestMentioned.line)
  );
}

/** `lines` begin at the line `first`. They go as `@path:10-20`, or else as an attachment that holds them as they are now. */
export async function sendLines(place: Place, first: number, lines: string[]): Promise<void> {
  const numbers = lines.length > 1 ? `${first}-${first + lines.length - 1}` : first;
  if (mentionIsExact(place, lines)) putInComposer(`${mentionOf(place.path)}:${numbers} `);
  else {
    const { id } = useSession.getState();
    const numbered = lines.map((text, index) => `${first + index}\t${text}`).join('\n');
    const base64 = new TextEncoder().encode(numbered).toBase64();
    addAttachments(id, [await call('attachment.add', { name: `${place.path}:${numbers}`, base64 })]);
    focusComposer();
  }
  if (!isNarrow()) return;
  // There the viewer, and the panel that led to it, cover the message.
  closeBeside();
  remember('sidePanelOpen', undefined);
}
