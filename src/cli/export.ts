import { once } from 'node:events';
import { exported } from '../features/import-export/export.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseFlags } from '../platform/launch-options.ts';
import { projectRoot } from '../platform/paths.ts';
import { exportFormatSchema } from '../protocol/commands/import-export.ts';
import { Problem } from '../protocol/problem.ts';
import { plainText } from './plain-text.ts';

/** `sightline export`: one session and its sub-agents, on stdout. */
export async function exportSession(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { format: { type: 'string' }, project: { type: 'string' } });
  const [session = 'last', ...more] = positionals;
  if (more.length > 0) throw new Problem('usage', 'export takes one session: its id, or "last".');
  const format = exportFormatSchema.safeParse(values.format === 'md' ? 'markdown' : (values.format ?? 'markdown')).data;
  if (!format) throw new Problem('usage', `--format ${values.format}: expected markdown or jsonl.`);

  const root = projectRoot(values.project ?? process.cwd());
  try {
    for (const piece of exported({ home: sightlineHome(), root, session, format })) {
      if (!process.stdout.write(process.stdout.isTTY ? plainText(piece) : piece)) await once(process.stdout, 'drain');
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
  return 0;
}
