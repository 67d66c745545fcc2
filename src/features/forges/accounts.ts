// The servers of Gitea and Forgejo at which the user has signed in.
import path from 'node:path';
import { z } from 'zod';
import type { Keys } from '../../models/keys.ts';
import { editJsonFile, readJsonFile } from '../../platform/json-file.ts';
import type { Address } from './addresses.ts';

/** By the server's address. `aliases` are other names under which git reaches it. They get no requests. */
const fileSchema = z.record(z.url(), z.object({ login: z.string(), aliases: z.array(z.string()).optional() }));

export type Account = { url: string } & z.infer<typeof fileSchema>[string];

const fileOf = (keys: Keys) => path.join(keys.home, 'forges.json');
/** A token is stored under its server's address, so no edit of the list can send it elsewhere. */
const keyId = (url: string) => `forge ${url}`;

export const listAccounts = (keys: Keys): Account[] =>
  Object.entries(readJsonFile(fileOf(keys), fileSchema) ?? {}).map(([url, account]) => ({ url, ...account }));

export async function saveAccount(keys: Keys, { url, ...account }: Account, token: string): Promise<void> {
  await keys.store(keyId(url), token);
  editJsonFile(fileOf(keys), fileSchema, [url], account);
}

export async function removeAccount(keys: Keys, url: string): Promise<void> {
  await keys.discard(keyId(url), url);
  editJsonFile(fileOf(keys), fileSchema, [url], undefined);
}

export const tokenOf = async (keys: Keys, { url }: Account): Promise<string | undefined> =>
  (await keys.get(keyId(url), []))?.key;

/** The server's address as a remote suggests it: all but the owner and the name. */
export const siteOf = ({ origin, parts }: Address): string => [origin, ...parts.slice(0, -2)].join('/');

export const aliasOf = (address: Address): string => (address.web ? siteOf(address) : address.hostname);

export const serves = ({ url, aliases = [] }: Account, address: Address): boolean =>
  [url, new URL(url).hostname, ...aliases].includes(aliasOf(address));
