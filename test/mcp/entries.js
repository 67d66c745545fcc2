// Entries for `mcpServers` that start the test servers.
import { fileURLToPath } from 'node:url';

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export const referenceScript = (name) => here(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

const script = (...args) => ({ command: process.execPath, args, env: { ELECTRON_RUN_AS_NODE: '1' } });

export const reference = (name, ...args) => script(referenceScript(name), ...args);

export const mock = (options = {}) => script(here('mock-server.js'), JSON.stringify(options));
