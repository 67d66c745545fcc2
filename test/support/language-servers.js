// A workdir's language servers as the engine builds them, and edits that are reported to them as a tool's would be.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { WorkdirServers } from '../../src/language-servers/servers.ts';
import { Sandbox } from '../../src/safety/sandbox/sandbox.ts';
import { Secrets } from '../../src/safety/secrets/secrets.ts';
import { scratchFolder, writeFiles } from './scratch.js';

/** `chosen` is the setting `languageServers`. The rest of `options` is laid over the servers' setup. */
export function openServers(files, chosen, options = {}) {
  const { root = scratchFolder(files), home = scratchFolder({}, 'data'), env, ...rest } = options;
  const environment = async () => ({ ...process.env, ...env });
  const secrets = new Secrets({ root, home });
  const sandbox = new Sandbox({ root, home, secrets, environment });
  const settings = () => ({ languageServers: chosen });
  const shared = { root, project: root, home, sandbox, secrets, environment };
  const servers = new WorkdirServers({ ...shared, trusted: () => true, settings, userSettings: settings, ...rest });
  onTestFinished(async () => {
    await servers.close();
    await sandbox.dispose();
  });

  /** Each value is the new text, a pair of texts to replace, or null to delete the file. */
  function edit(edits, deny = []) {
    const changes = Object.entries(edits).map(([name, how]) => {
      const file = path.join(root, name);
      const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
      const after = Array.isArray(how) ? before.replace(...how) : (how ?? undefined);
      if (after === before) throw new Error(`The edit changes nothing in ${name}.`);
      if (after === undefined) fs.rmSync(file);
      else writeFiles(root, { [name]: after });
      return { path: file, before, after };
    });
    return servers.check(changes, { deny });
  }
  const stateOf = async (name) => (await servers.states()).find((state) => state.name === name);
  return { root, servers, sandbox, edit, stateOf };
}

export const placesOf = (found) => found.map(({ path, line }) => `${path}:${line}`);

/** A report in brief. */
export const brief = ({ added, gone, troubles }) => ({
  added: [...new Set(placesOf(added))],
  gone: [...new Set(placesOf(gone))],
  ...(troubles.length > 0 && { troubles }),
});
