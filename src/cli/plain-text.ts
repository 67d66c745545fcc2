/** Control characters but tab and newline, and the marks that reorder text. */
const unsafe = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that a terminal shows and never obeys. Applied to JSON, it gives JSON with the same value. */
export const plainText = (text: string): string => text.replaceAll('\r\n', '\n').replace(unsafe, escaped);
