// Which files are secrets. Most are known by name; a few only by what they hold.
import fs from 'node:fs';
import path from 'node:path';
import { isInside, resolvePath, targetStatsOf } from '../../platform/paths.ts';
import { declaredEncoding } from '../../workspace/edits/file-text.ts';
import { isFixture } from './fixtures.ts';

/** Folders, wherever they are, that hold nothing but keys and tokens. */
const stores = [
  '.ssh',
  '.gnupg',
  '.azure',
  '.password-store',
  '.aws/sso/cache',
  '.aws/cli/cache',
  '.aws/login/cache',
  '.config/gcloud',
  '.config/github-copilot',
  '.local/share/keyrings',
  'Library/Keychains',
];

const logins = [
  '.aws/credentials',
  '.kube/config',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.config/git/credentials',
  '.config/gh/hosts.yml',
  '.config/tea/config.yml',
  '.config/glab-cli/config.yml',
  '.config/doctl/config.yaml',
  '.config/rclone/rclone.conf',
  '.config/pypoetry/auth.toml',
  '.config/composer/auth.json',
  '.config/containers/auth.json',
  '.config/sops/age/keys.txt',
  '.composer/auth.json',
  '.terraform.d/credentials.tfrc.json',
  '.cache/huggingface/token',
  '.cache/huggingface/stored_tokens',
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.gemini/oauth_creds.json',
  '.local/share/opencode/auth.json',
  '.streamlit/secrets.toml',
  '.git-credentials',
  '.netrc',
  '_netrc',
  '.pypirc',
  '.pgpass',
  '.s3cfg',
  '.vault-token',
  '.dev.vars',
  'config/master.key',
];

/** Settings that are a secret only while they hold a login; masking them otherwise would lose the user's registry. */
const settings = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.envrc',
  '.my.cnf',
  '.aws/config',
  '.docker/config.json',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.config/pip/pip.conf',
  '.pip/pip.conf',
];

/** Where to look in the user's home folder, which is too big to search. */
export const homeSecretNames = [...stores, ...logins, ...settings, '.env'];

/** Gitignore-style patterns, for files whose content cannot be read. They also match some files that are no secret. */
export const secretPatterns = [
  ...stores.map((folder) => `${folder}/**`),
  ...logins,
  ...'.env .env.* .env-* .env_* *.env id_rsa id_dsa id_ecdsa id_ed25519 *.p12 *.pfx *.ppk *.pem *.key *.p8'.split(' '),
  ...['credential', 'secret', 'service*account', 'adminsdk'].map((word) => `*${word}*.json`),
];

const anyOf = (names: string[]) => names.map((name) => name.replaceAll('.', '\\.')).join('|');
const inStore = new RegExp(`/(${anyOf(stores)})(/|$)`, 'i');
const isLogin = new RegExp(`/(${anyOf(logins)})(\\.(bak|old|orig)|~)?$`, 'i');
const isSetting = new RegExp(`/(${anyOf(settings)})$`, 'i');
const publicInStore = /\.pub$|\/\.ssh\/(config|known_hosts[^/]*|authorized_keys)$/i;
const envFile = /\/\.env([.\-_~][^/]*)?$/i;
const namedEnvFile = /\.env$/i;
const example = /[./_-](example|sample|template|tmpl|tpl|dist|defaults?|schema)s?([._-][^/]*)?$/i;
const sourceFile = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/i;
const keyFile = /\/id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?(\.(bak|old|orig))?$|\.(p12|pfx|ppk)$/i;
const mayHoldKey = /\.(pem|key|p8|asc)$|[_-](rsa|ed25519|key)$/i;
/** `gh` may be told to keep its logins in any folder. */
const mayHoldGhLogin = /\/hosts\.yml$/i;
const mayHoldAccount = /\/[^/]*(credential|secret|service[_-]?account|adminsdk|key)[^/]*\.json$/i;
const processMemory = /^\/proc\/[^/]+\/(task\/[^/]+\/)?(environ|mem)$/;

const privateKey = /^-----BEGIN [A-Z ]*PRIVATE KEY/m;
const account = /"(private_key|client_secret|refresh_token)"\s*:\s*"[^"\s]{16}|"private_key"\s*:\s*"-----BEGIN/;
const login =
  /^(?!\s*[#;]).*?((token|[_"]auth|authident|password|secret|_key)["']?[ \t]*[=:> ][ \t]*["']?[^\s"'$<{=:]{4}|:\/\/[^\s/:@]+:[^\s/@$]+@)/im;

const largestSecret = 256 * 1024;

function smallBytes(file: string): Uint8Array {
  try {
    const stats = fs.statSync(file);
    return stats.isFile() && stats.size <= largestSecret ? fs.readFileSync(file) : new Uint8Array();
  } catch {
    return new Uint8Array();
  }
}

/** The text of a small regular file, and '' for anything else. */
export const readSmallFile = (file: string): string => new TextDecoder().decode(smallBytes(file));

/** Like `readSmallFile`, but it also reads UTF-16, which Windows PowerShell writes and the model's tools read. */
export function readSecretFile(file: string): string {
  const bytes = smallBytes(file);
  return new TextDecoder(declaredEncoding(bytes)).decode(bytes);
}

const isFolder = (file: string) => targetStatsOf(file)?.isDirectory();

/** What the name alone says: yes, no, or the content that would make it a secret. */
function byName(file: string): boolean | RegExp {
  const name = file.replaceAll(path.sep, '/');
  if (inStore.test(name)) return !publicInStore.test(name);
  if (isLogin.test(name) || keyFile.test(name) || processMemory.test(name)) return true;
  // A folder named .env is a Python environment.
  if (envFile.test(name)) return !example.test(`/${path.basename(file)}`) && !sourceFile.test(name) && !isFolder(file);
  // The file must exist and hold an assignment, since `process.env` is a common thing to search for.
  if (namedEnvFile.test(name)) return !example.test(`/${path.basename(file)}`) && /=/;
  if (isSetting.test(name)) return login;
  if (mayHoldGhLogin.test(name)) return /^\s*oauth_token:/m;
  if (mayHoldKey.test(name)) return privateKey;
  return mayHoldAccount.test(name) && account;
}

/** Whether a file of this name is, or could come to be, a secret. */
export const mayBeSecret = (file: string): boolean => byName(file) !== false;

/** Maps the target of each link that is named like a secret to the link's path. */
const linked = new Map<string, string>();

/** The real path of `file` if it is a secret. The target of a link named like a secret is one too, from then on. */
export function confirmSecret(file: string): string | undefined {
  if (!holdsSecret(file) || !fs.existsSync(file)) return undefined;
  const real = resolvePath('/', file);
  if (real === file) return real;
  if (real.startsWith('/dev/') || example.test(`/${path.basename(real)}`)) return undefined;
  linked.set(real, file);
  return real;
}

function holdsSecret(file: string): boolean {
  const sign = byName(file);
  return typeof sign === 'boolean' ? sign : sign.test(readSecretFile(file));
}

/** Whether no model may read this path. `home` is Sightline's data folder. */
export function isSecretPath(realPath: string, home: string): boolean {
  const realHome = resolvePath('/', home);
  const shared = ['outputs', 'worktrees'].some((name) => isInside(path.join(realHome, name), realPath));
  if (isInside(realHome, realPath) && !shared) return true;
  if (isFixture(realPath, home)) return false;
  for (const [target, name] of linked) {
    if (isInside(target, realPath) && holdsSecret(path.join(name, path.relative(target, realPath)))) return true;
  }
  return holdsSecret(realPath);
}
