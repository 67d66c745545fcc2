// A server with no parser for reasoning leaves it at the start of the text.
import { Quoting } from './quoting.ts';

const closer = '</think>';
/** The ends of texts that stop inside a call's argument: a JSON string, a tagged value, or a bare patch. */
const openValues = [
  /":\s*"[^"\\\n]*(?:\\.[^"\\\n]*)*$/,
  /<(?:parameter=|arg_value>)(?!.*<\/(?:parameter|arg_value)>)/s,
  />\s*\*\*\* Begin Patch(?!.*\*\*\* End Patch)/s,
];

/** The opening tag is often part of the chat template, and then only the closing one is in the reply. */
export function splitReasoning(text: string): { thought: string; rest: string } | undefined {
  const [tagged, thought = ''] = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s.exec(text) ?? [];
  if (tagged) return { thought: thought.trim(), rest: text.slice(tagged.length) };
  const quoting = new Quoting();
  let before = '';
  for (const piece of text.split(closer).slice(0, -1)) {
    before += piece;
    quoting.add(piece);
    const after = text.slice(before.length + closer.length);
    if (piece.includes('<think>')) return undefined;
    const isMention = /([\p{L},] |["'(])$/u.test(before.slice(-2)) && /^([ "'),.]|$)/.test(after);
    if (!quoting.isQuoted && !isMention && !openValues.some((open) => open.test(before))) {
      return { thought: before.trim(), rest: after.trimStart() };
    }
    before += closer;
    quoting.add(closer);
  }
  return undefined;
}
