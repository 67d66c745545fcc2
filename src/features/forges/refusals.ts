// Why a request to a forge failed, and the way out.
import type { ForgeKind } from '../../protocol/forge.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';

export interface Asked {
  kind: ForgeKind;
  host: string;
  writes: boolean;
}

const mayBeDone = 'It may have been done all the same, so look before you try again.';
/** After these, nothing has been sent. */
const unconnected = /^(ECONNREFUSED|ENOTFOUND|EAI_|E(HOST|NET)(UNREACH|DOWN)|UND_ERR_CONNECT)|CERT|^UNABLE_TO_VERIFY/;

export function unreachable({ host, writes }: Asked, error: unknown): Problem {
  if (error instanceof Problem) {
    return error.code.startsWith('forge.') ? error : new Problem('forge.offline', error.message);
  }
  const { name, cause } = error as Error & { cause?: { code?: string } };
  const what = name === 'TimeoutError' ? 'did not answer in time' : `cannot be reached: ${causeOf(error)}`;
  const way = writes && !unconnected.test(cause?.code ?? '') ? mayBeDone : 'Check the network, and try again.';
  return new Problem('forge.offline', `${host} ${what}. ${way}`);
}

export const notAnApi = ({ host }: Pick<Asked, 'host'>): Problem =>
  new Problem(
    'forge.offline',
    `${host} answered with something other than its API, such as a sign-in page. Check the address, and any VPN or proxy.`,
  );

export function rateLimited(host: string, until: number): Problem {
  // The time is rounded up to the minute, so that it is never too early.
  const time = new Date(until + 59_999).toLocaleTimeString('en-GB', { timeStyle: 'short' });
  return new Problem('forge.rate-limit', `${host} has had too many requests. Sightline sends it none until ${time}.`);
}

/** The forge's own words in an error's body, on one short line. */
export function saidIn(body: string): string {
  const { message, errors } = parseObject(body) ?? {};
  const details = Array.isArray(errors) ? errors : [];
  return [message, ...details.map((each) => each?.message ?? (each?.field ? `${each.field} is ${each.code}` : each))]
    .filter((part) => typeof part === 'string' && part)
    .join(': ')
    .replace(/\s+/g, ' ')
    .slice(0, 400)
    .replace(/\.$/, '');
}

export function refusal(
  asked: Asked,
  { status, headers }: Pick<Response, 'status' | 'headers'>,
  said: string,
): Problem {
  const { kind, host, writes } = asked;
  const signedOut = (message: string) => new Problem('forge.signed-out', message);
  const gh = (verb: string) => `Run "gh auth ${verb} --hostname ${host}" in a terminal.`;
  if (status >= 500) {
    return new Problem('forge.offline', `${host} has a fault (${status}). ${writes ? mayBeDone : 'Try again later.'}`);
  }
  if (status === 401) {
    const way = kind === 'github' ? gh('login') : 'Make a new one there, and sign in with it.';
    return signedOut(`${host} does not accept the token, which may have expired. ${way}`);
  }
  if (headers.get('x-github-sso')?.startsWith('required') || /SAML enforcement/.test(said)) {
    return signedOut(`This organisation requires single sign-on, which the token lacks. ${gh('refresh')}`);
  }
  if (kind === 'gitea' && status === 403 && /required scope/.test(said)) {
    const needed = 'Make one that may read and write "repository" and "issue" and read "user", and sign in with it.';
    return signedOut(`The token for ${host} lacks a permission. ${needed}`);
  }
  // Only a classic token has scopes. Without `repo`, a private repository seems not to exist.
  const lacksRepo = headers.get('x-oauth-scopes')?.split(/,\s*/).includes('repo') === false;
  if ((lacksRepo && (status === 403 || status === 404)) || /required scopes/.test(said)) {
    return signedOut(`The token for ${host} lacks the scope "repo". ${gh('refresh --scopes repo')}`);
  }
  if (/not accessible by/.test(said)) {
    return signedOut(`The token for ${host} lacks a permission for this. Give it more, or use another. ${gh('login')}`);
  }
  if (status === 404 || status === 410) {
    return new Problem(
      'forge.missing',
      `${host} does not have this, or hides it from you. Check the remote and your access.`,
    );
  }
  return new Problem('forge.refused', `${host} refused: ${said || `status ${status}`}.`);
}
