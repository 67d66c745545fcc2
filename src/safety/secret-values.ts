// Which values in a secret file are worth hiding. Hiding `3000` or `postgres` would garble ordinary output.
import { parseEnv } from 'node:util';

const secretName = /key|token|secret|pass|pwd|auth|credential|salt|private/i;
const publicName = /public|publishable/i;
const placeholder = /change[-_ ]?(me|this)|your[-_]|example|placeholder|x{6}|^<.*>$|\$\{/i;
const location = /^(\w[\w+.-]*:\/\/|\.{0,2}\/[\w.-]+\/|~\/)/;

/** `name = value`, `"name": "value"`, `<name>value` and .netrc's `password value`. */
const pair = /([\w.-]{1,80})["']?(?:[ \t]*[=:>][ \t]*|(?<=password)[ \t]+)["']?([^\s"'<,]{8,})/g;
const urlPassword = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
/** A run such as a key or a hash has, and words, versions and host names have not. */
const randomRun = /[A-Za-z0-9+]{16,}/g;

const mixed = (text: string) => /\d/.test(text) && /[a-z]/i.test(text);

function isSecretLike(name: string, value: string): boolean {
  if (publicName.test(name) || placeholder.test(value) || value.includes('\n')) return false;
  if (value.length >= 20 && value.match(randomRun)?.some(mixed) && !/^(\.{0,2}|~)\/[\w.-]+\/.*\.\w+$/.test(value))
    return true;
  if (!secretName.test(name) || location.test(value)) return false;
  return value.length >= (mixed(value) ? 12 : 20);
}

/** The long, secret-like values in the text of a secret file, whatever its format. */
export function secretValues(text: string): string[] {
  const named = [
    ...Object.entries(parseEnv(text)),
    ...[...text.matchAll(pair)].map(([, name, value]) => [name, value]),
    ...[...text.matchAll(urlPassword)].map(([, value]) => ['password', value]),
    // Lines of a private key, also inside a JSON string, and files that hold one bare token.
    ...text
      .split(/\r?\n|\\n/)
      .filter((line) => /^[\w+/.-]{20,}=*$/.test(line))
      .map((line) => ['key', line]),
  ];
  return named.flatMap(([name = '', value = '']) => (isSecretLike(name, value) ? [value] : []));
}
