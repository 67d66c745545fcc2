import path from 'node:path';
import { Engine } from '../engine/engine.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseFlags } from '../platform/launch-options.ts';
import type { ImportReport } from '../protocol/commands/import-export.ts';
import type { Push } from '../protocol/commands/index.ts';
import { plainText } from './plain-text.ts';

function showProgress(message: Push): void {
  if (message.channel !== 'importing' || !process.stderr.isTTY) return;
  process.stderr.write(`\rImporting… ${Math.floor(message.share * 100)}%`);
}

function print({ file, outcome, message, sessionId, title }: ImportReport): void {
  if (outcome === 'failed') console.error(plainText(`sightline: ${file}: ${message}`));
  else console.log(plainText(`${sessionId ? `${sessionId}  ${title}` : file}\n  ${message}`));
}

/** `sightline import`: the logs that are named, or else all that other agents have kept of this project. */
export async function importSessions(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { json: { type: 'boolean' }, project: { type: 'string' } });
  const engine = new Engine(sightlineHome());
  try {
    const client = engine.connect({ root: values.project ?? process.cwd(), attended: false, push: showProgress });
    const paths =
      positionals.length > 0
        ? positionals.map((name) => path.resolve(name))
        : (await client.call('import.find', {})).map(({ file }) => file);
    let interrupted = false;
    process.once('SIGINT', () => {
      interrupted = true;
      void client.call('import.cancel', {});
    });
    const reports = await client.call('import.run', { paths });
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    if (values.json) console.log(plainText(JSON.stringify(reports, null, 2)));
    else if (paths.length === 0)
      console.log(plainText(`No Claude Code, Codex, pi or Kimi Code log is from ${client.root}.`));
    else reports.forEach(print);
    return interrupted ? 130 : Number(reports.some(({ outcome }) => outcome === 'failed'));
  } finally {
    await engine.close();
  }
}
