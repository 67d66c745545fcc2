// What the far side needs is fetched on this computer. The far side may have no internet.
import type { Transfer } from '../platform/downloads.ts';
import type { RemoteProgress } from '../protocol/remote.ts';

export interface Errand {
  signal: AbortSignal;
  progress(progress: RemoteProgress): void;
}

/** Reports a download at its start and after each megabyte. */
export function transferOf(what: string, { signal, progress }: Errand): Transfer {
  const text = `Downloading ${what}`;
  let shown = 0;
  progress({ text });
  return {
    signal,
    onProgress({ received, bytes }) {
      if (bytes && received >> 20 > shown >> 20) progress({ text, share: Math.min(1, received / bytes) });
      shown = received;
    },
  };
}
