// A language server for `.toy` files. `def NAME` defines a name for the whole folder, `use NAME` is an error unless
// some file defines it, and `warn` is a warning. Like tsserver, it checks only the files that are open.
// A line `crash` ends it, `hang` silences it, and `sleep MS` delays its answer. With `--push` it is never asked.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const script = fileURLToPath(import.meta.url);

/** The value for the setting `languageServers.toy`. The project must be trusted, and the sandbox must work. */
export const toyServer = (...flags) => ({
  command: process.execPath,
  args: [script, ...flags],
  extensions: ['.toy'],
  env: { ELECTRON_RUN_AS_NODE: '1' },
});

async function serve(pushes) {
  const { createProtocolConnection } = await import('vscode-languageserver-protocol/node');
  const connection = createProtocolConnection(process.stdin, process.stdout);
  const open = new Map();
  const read = (uri) => {
    try {
      return open.get(uri)?.text ?? fs.readFileSync(new URL(uri), 'utf8');
    } catch {
      return '';
    }
  };
  const linesOf = (uri) =>
    read(uri)
      .split('\n')
      .map((text, line) => {
        const [verb, name = ''] = text.split(' ');
        const at = (character) => ({ line, character });
        return { verb, name, uri, range: { start: at(verb.length + 1), end: at(text.length) } };
      });
  const everywhere = (verb, name) => {
    const names = fs.readdirSync('.', { recursive: true }).filter((file) => file.endsWith('.toy'));
    const uris = new Set([...names.map((file) => pathToFileURL(path.resolve(file)).href), ...open.keys()]);
    return [...uris].flatMap(linesOf).filter((line) => line.verb === verb && line.name === name);
  };
  const diagnose = async (uri) => {
    const lines = linesOf(uri);
    const found = lines.flatMap(({ verb, name, range }) => {
      if (verb === 'warn') return { range, severity: 2, message: 'A warning.' };
      const unknown = verb === 'use' && everywhere('def', name).length === 0;
      return unknown ? { range, severity: 1, code: 'T1', message: `${name} is not defined.` } : [];
    });
    for (const { verb, name } of lines) {
      if (verb === 'crash') process.exit(3);
      if (verb === 'hang') await new Promise(() => {});
      if (verb === 'sleep') await new Promise((resolve) => setTimeout(resolve, Number(name)));
    }
    return found;
  };
  const keep = ({ uri, version }, text) => {
    open.set(uri, { text, version });
    for (const [uri, { version }] of pushes ? open : []) {
      void diagnose(uri).then((diagnostics) =>
        connection.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics }),
      );
    }
  };
  const finder =
    (verb) =>
    ({ textDocument, position }) =>
      everywhere(verb, linesOf(textDocument.uri)[position.line]?.name).map(({ uri, range }) => ({ uri, range }));

  connection.onRequest('initialize', () => ({
    capabilities: {
      textDocumentSync: 1,
      definitionProvider: true,
      referencesProvider: true,
      ...(!pushes && { diagnosticProvider: { interFileDependencies: true, workspaceDiagnostics: false } }),
    },
  }));
  connection.onNotification('textDocument/didOpen', ({ textDocument }) => keep(textDocument, textDocument.text));
  connection.onNotification('textDocument/didChange', (sent) => keep(sent.textDocument, sent.contentChanges[0].text));
  connection.onNotification('textDocument/didClose', ({ textDocument }) => open.delete(textDocument.uri));
  connection.onRequest('textDocument/diagnostic', async ({ textDocument }) => ({
    kind: 'full',
    items: await diagnose(textDocument.uri),
  }));
  connection.onRequest('textDocument/definition', finder('def'));
  connection.onRequest('textDocument/references', finder('use'));
  connection.listen();
}

if (process.argv[1] === script) await serve(process.argv.includes('--push'));
