import { withLink } from '../engine/in-process.ts';
import { parseFlags } from '../platform/launch-options.ts';
import type { EngineLink } from '../protocol/engine-link.ts';
import { byteSize } from '../protocol/text/figures.ts';

/** `sightline download`: lists the built-in models, or fetches one. Running it again goes on where it stopped. */
export async function download(args: string[]): Promise<number> {
  const [name] = parseFlags(args, {}).positionals;
  await withLink({}, (link) => (name ? fetchModel(link, name.replace(/^local\//, '')) : listModels(link)));
  return 0;
}

async function listModels(link: EngineLink): Promise<void> {
  for (const { id, bytes, memory, note } of (await link.call('local.describe', {})).offers) {
    console.log(`${id.padEnd(18)}${byteSize(bytes).padStart(8)}   needs ${memory} GB of memory. ${note}.`);
  }
}

async function fetchModel(link: EngineLink, id: string): Promise<void> {
  const { label, bytes, file } = await link.call('local.locate', { id });
  console.error(`${label}, ${byteSize(bytes)}, goes to ${file}`);
  let shown = -1;
  link.onPush((message) => {
    if (message.channel !== 'downloading') return;
    const percent = Math.floor(message.share * 20) * 5;
    if (percent > shown) console.error(`${percent}%`);
    shown = percent;
  });
  await link.call('local.fetch', { id });
  console.log(`Ready. Use it with --model local/${id}`);
}
