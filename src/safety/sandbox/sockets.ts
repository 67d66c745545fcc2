// The machine's Unix sockets. A read-only mount does not keep a command from connecting to one, so each is masked.
import fs from 'node:fs';
import path from 'node:path';
import { resolvePath, statsOf } from '../../platform/paths.ts';

/** A row's last columns are the socket's inode and the path that it was given. */
const row = /^(?:\S+ +){6}(\d+) ([^@\n].*)$/gm;

/** Where each socket that was given a relative path was found, by its row. */
let traced = new Map<string, string[]>();

const workingFolders = () =>
  new Set(fs.readdirSync('/proc').flatMap((pid) => (/^\d+$/.test(pid) ? resolvePath('/', `/proc/${pid}/cwd`) : [])));

const isSocket = (file: string) => statsOf(file)?.isSocket() === true;

/** Lists the sockets that programs outside any sandbox have opened. Those inside one are not in this table. */
export async function machineSockets(): Promise<string[]> {
  if (process.platform !== 'linux') return [];
  const rows = [...(await fs.promises.readFile('/proc/net/unix', 'utf8')).matchAll(row)];
  const known = traced;
  traced = new Map();
  let folders: Set<string> | undefined;
  const paths = rows.flatMap(([, inode, name = '']) => {
    if (path.isAbsolute(name)) return name;
    const key = `${inode} ${name}`;
    if (!known.has(key)) folders ??= workingFolders();
    const found = known.get(key) ?? [...(folders ?? [])].map((folder) => path.join(folder, name)).filter(isSocket);
    traced.set(key, found);
    return found;
  });
  return [...new Set(paths)]
    .filter(isSocket)
    .map((file) => resolvePath('/', file))
    .sort();
}
