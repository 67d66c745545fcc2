// Puts streamed calls together. Indexes can be absent, all zero or always new, and ids blank, repeated or always new.
import { parseObject } from '../../protocol/text/parse-object.ts';
import type { ChatNative } from './chat-request.ts';
import type { Draft, DraftCall } from './draft.ts';

export interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  extra_content?: unknown;
}

interface Fragment {
  index?: number;
  id?: string;
  name: string;
  text: string;
}

interface OpenCall {
  index?: number;
  piece: DraftCall;
  own: ChatNative['calls'][string];
}

/** Whether the arguments have come to their closing brace, even if they are not valid. */
function isWhole(text: string): boolean {
  if (!text.trimEnd().endsWith('}')) return false;
  const structure = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*(?:"|$)/gs, '');
  return structure.includes('}') && structure.split('{').length <= structure.split('}').length;
}

function startsAnother({ id, name, text }: Fragment, { own, piece }: OpenCall): boolean {
  if (name && piece.name && name !== piece.name) return true;
  const isNewId = Boolean(name && id && own.id && id !== own.id);
  const opens = text.trimStart().startsWith('{');
  if (!isNewId) return opens && isWhole(piece.text);
  if (isWhole(piece.text)) return true;
  // Some servers give every fragment a new id. So one starts a call only with no arguments or with whole ones.
  return piece.text === '' ? text === '' : parseObject(text) !== undefined;
}

export class StreamedCalls {
  readonly native: ChatNative['calls'] = {};
  readonly #calls: OpenCall[] = [];

  constructor(private readonly draft: Draft) {}

  get count(): number {
    return this.#calls.length;
  }

  add({ index, id, function: given, extra_content: extra }: CallDelta): void {
    const written = given?.arguments ?? '';
    const text = typeof written === 'string' ? written : JSON.stringify(written);
    const fragment = { index: index ?? undefined, id: id || undefined, name: given?.name ?? '', text };
    const last = this.#continued(fragment);
    if (!last && !fragment.id && !fragment.name && !text) return;
    const goesOn = last && (this.#restates(fragment, last) || !startsAnother(fragment, last));
    const call = goesOn ? last : this.#open(fragment, last);
    call.piece.name ||= fragment.name;
    call.own.id ||= fragment.id;
    if (extra) call.own.extra = extra;
    if (text) this.draft.append(call.piece, text);
  }

  /** The open call that the fragment may continue. */
  #continued({ index, id, name, text }: Fragment): OpenCall | undefined {
    const indexed = this.#calls.filter((call) => index === undefined || call.index === index);
    if (indexed.length > 0) return indexed.findLast(({ own }) => id && own.id === id) ?? indexed.at(-1);
    const last = this.#calls.findLast(({ own }) => id && own.id === id) ?? this.#calls.at(-1);
    return last && !name && text && !isWhole(last.piece.text) ? last : undefined;
  }

  /** Some servers send the whole arguments once more at the end, or `{}` before them. What was there is then dropped. */
  #restates({ id, name, text }: Fragment, { own, piece }: OpenCall): boolean {
    const same = id && own.id ? id === own.id && (!name || name === piece.name) : !name;
    const restated =
      same && text.startsWith('{') && ((piece.text === '{}' && !name) || (piece.text === text && isWhole(text)));
    if (restated) piece.text = '';
    return restated;
  }

  #open({ index, id, name }: Fragment, previous?: OpenCall): OpenCall {
    const call = { index, piece: this.draft.call(name || (previous?.piece.name ?? '')), own: { id } };
    this.#calls.push(call);
    this.native[call.piece.callId] = call.own;
    return call;
  }
}
