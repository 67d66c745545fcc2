// A file's bytes as text that turns back into exactly those bytes.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

/** `unknown` is anything else in which ASCII means ASCII: Latin-1, GBK, or UTF-8 with stray bytes. */
export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'unknown';

export interface FileText {
  /** Without the byte-order mark. In an unknown encoding each byte above 127 is a lone surrogate, U+DC80 to U+DCFF. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

export const contentHash = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** The encoding that a file's first bytes declare. */
export function declaredEncoding([first, second]: Uint8Array): Exclude<Encoding, 'unknown'> {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Undefined for a binary file: as for git and ripgrep, one that holds a NUL. */
export function decodeText(content: Uint8Array): FileText | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const declared = declaredEncoding(bytes);
  const encoding = declared === 'utf-8' && !isUtf8(bytes) ? 'unknown' : declared;
  if (declared !== 'utf-8' && bytes.length % 2 === 1) return undefined;
  const whole = codecs[encoding].decode(bytes);
  const bom = whole.startsWith('\ufeff');
  return whole.includes('\0') ? undefined : { text: whole.slice(bom ? 1 : 0), encoding, bom };
}

/** Undefined when the text holds a character that cannot be written in the file's encoding. */
export function encodeText({ text, encoding, bom }: FileText): Buffer | undefined {
  const whole = bom ? `\ufeff${text}` : text;
  const bytes = codecs[encoding].encode(whole);
  return codecs[encoding].decode(bytes) === whole ? bytes : undefined;
}

const codecs: Record<Encoding, { decode(bytes: Buffer): string; encode(text: string): Buffer }> = {
  'utf-8': { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) },
  'utf-16le': { decode: (bytes) => bytes.toString('utf16le'), encode: (text) => Buffer.from(text, 'utf16le') },
  'utf-16be': {
    decode: (bytes) => Buffer.from(bytes).swap16().toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
  unknown: {
    decode: (bytes) =>
      bytes.toString('latin1').replace(/[\x80-\xff]/g, (c) => String.fromCharCode(0xdc00 + c.charCodeAt(0))),
    // Latin-1 keeps the low byte of each code unit.
    encode: (text) => Buffer.from(text, 'latin1'),
  },
};
