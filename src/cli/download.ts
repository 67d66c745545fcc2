import { download as fetchOffer } from '../models/local/download.ts';
import { findOffer, offerFile, offers } from '../models/local/offers.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseFlags } from '../platform/launch-options.ts';
import { gigabytes } from '../protocol/events/models.ts';

/** `sightline download`: lists the built-in models, or fetches one. Running it again goes on where it stopped. */
export async function download(args: string[]): Promise<number> {
  const [name] = parseFlags(args, {}).positionals;
  if (!name) {
    for (const { id, bytes, memory, note } of offers) {
      console.log(`${id.padEnd(18)}${gigabytes(bytes).padStart(8)}   needs ${memory} GB of memory. ${note}.`);
    }
    return 0;
  }
  const offer = findOffer(name.replace(/^local\//, ''));
  const home = sightlineHome();
  console.error(`${offer.label}, ${gigabytes(offer.bytes)}, goes to ${offerFile(home, offer)}`);
  let shown = -1;
  await fetchOffer(home, offer, new AbortController().signal, ({ received, bytes }) => {
    const percent = Math.floor((received / bytes) * 20) * 5;
    if (percent > shown) console.error(`${percent}%`);
    shown = percent;
  });
  console.log(`Ready. Use it with --model local/${offer.id}`);
  return 0;
}
