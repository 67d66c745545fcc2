// A file's bytes as text that turns back into exactly those bytes.
import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';

type Declared = 'utf-8' | 'utf-16le' | 'utf-16be';

/** `damaged` is UTF-8 with stray bytes. `unknown` is anything else in which ASCII means ASCII, such as Latin-1 or GBK. */
type Encoding = Declared | 'damaged' | 'unknown';

export interface FileText {
  /** Without the byte-order mark. A byte that cannot be decoded is a lone surrogate, U+DC80 to U+DCFF. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

export const contentHash = (bytes: Uint8Array): string => hash('sha256', bytes);

export function declaredEncoding([first, second]: Uint8Array): Declared {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Undefined for a binary file: as for git and ripgrep, one that holds a NUL. */
export function decodeText(content: Uint8Array): FileText | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const declared = declaredEncoding(bytes);
  const encoding = declared === 'utf-8' && !isUtf8(bytes) ? invalidKind(bytes) : declared;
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

function invalidKind(bytes: Buffer): Encoding {
  const foreign = bytes.toString().replace(/\p{ASCII}+/gu, '');
  return foreign.replaceAll('\ufffd', '').length * 2 > foreign.length ? 'damaged' : 'unknown';
}

const escapeBytes = (latin1: string) =>
  latin1.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));

const codecs: Record<Encoding, { decode(bytes: Buffer): string; encode(text: string): Buffer }> = {
  'utf-8': { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) },
  'utf-16le': { decode: (bytes) => bytes.toString('utf16le'), encode: (text) => Buffer.from(text, 'utf16le') },
  'utf-16be': {
    decode: (bytes) => Buffer.from(bytes).swap16().toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
  damaged: {
    decode: (bytes) =>
      bytes.toString('latin1').replace(/[\xc0-\xff]?[\x80-\xbf]+|[\xc0-\xff]/g, (sequence) => {
        const own = Buffer.from(sequence, 'latin1');
        return isUtf8(own) ? own.toString() : escapeBytes(sequence);
      }),
    encode: (text) =>
      Buffer.concat(text.split(/(\p{Surrogate})/u).map((part, i) => Buffer.from(part, i % 2 ? 'latin1' : 'utf8'))),
  },
  // Latin-1 keeps the low byte of each code unit.
  unknown: { decode: (bytes) => escapeBytes(bytes.toString('latin1')), encode: (text) => Buffer.from(text, 'latin1') },
};
