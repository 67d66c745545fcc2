import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { download } from '../../models/local/download.ts';
import { expectGguf, findOffer, fitsIn, type Offer, offerFile, offers } from '../../models/local/offers.ts';
import { findRuntime } from '../../models/local/runner.ts';
import { type Progress, receivedOf, removeDownload } from '../../platform/downloads.ts';
import type { localCommands } from '../../protocol/commands/local-models.ts';
import type { LocalOffer } from '../../protocol/events/models.ts';
import { describeProblem } from '../../protocol/problem.ts';
import type { Handlers } from '../caller.ts';

interface Transfer {
  stop: AbortController;
  done: Promise<boolean>;
  progress?: Progress;
}

/** Both maps are keyed by the model's file. A download outlives the window that started it. */
const transfers = new Map<string, Transfer>();
const problems = new Map<string, string>();

function describeOffer(home: string, offer: Offer): LocalOffer {
  const { id, label, note, bytes, memory } = offer;
  const file = offerFile(home, offer);
  const transfer = transfers.get(file);
  const progress = transfer?.progress ?? { received: receivedOf(file), bytes };
  const resting = fs.existsSync(file) ? 'ready' : progress.received > 0 ? 'paused' : 'absent';
  const state = transfer ? 'downloading' : resting;
  return {
    id,
    label,
    note,
    memory,
    fits: fitsIn(offer, os.totalmem()),
    state,
    ...progress,
    problem: problems.get(file),
  };
}

function startTransfer(home: string, offer: Offer): Transfer {
  const file = offerFile(home, offer);
  const stop = new AbortController();
  const onProgress = (progress: Progress) => {
    transfer.progress = progress;
  };
  const done = download(home, offer, { signal: stop.signal, onProgress })
    .then(() => true)
    .catch((error) => {
      if (!stop.signal.aborted) problems.set(file, describeProblem(error).message);
      return false;
    })
    .finally(() => transfers.delete(file));
  const transfer: Transfer = { stop, done };
  transfers.set(file, transfer);
  problems.delete(file);
  return transfer;
}

async function stopTransfer(home: string, offer: Offer): Promise<void> {
  const file = offerFile(home, offer);
  transfers.get(file)?.stop.abort();
  await transfers.get(file)?.done;
  problems.delete(file);
}

export const localHandlers: Handlers<typeof localCommands> = {
  'local.describe': (_, { home }) => ({
    memory: Math.round(os.totalmem() / 2 ** 30),
    offers: offers.map((offer) => describeOffer(home, offer)),
  }),

  'local.warning': async () => (await findRuntime()).warning,

  'local.download'({ id }, { home }) {
    const offer = findOffer(id);
    return (transfers.get(offerFile(home, offer)) ?? startTransfer(home, offer)).done;
  },

  'local.pause': ({ id }, { home }) => stopTransfer(home, findOffer(id)),

  async 'local.remove'({ id }, { home }) {
    await stopTransfer(home, findOffer(id));
    await removeDownload(offerFile(home, findOffer(id)));
  },

  async 'local.nameFile'({ file }) {
    await expectGguf(file);
    return `local/${path.resolve(file)}`;
  },

  'local.locate'({ id }, { home }) {
    const offer = findOffer(id);
    return { label: offer.label, bytes: offer.bytes, file: offerFile(home, offer) };
  },

  'local.fetch': ({ id }, { home, push }) =>
    download(home, findOffer(id), {
      signal: new AbortController().signal,
      onProgress: ({ received, bytes }) => push({ channel: 'downloading', share: received / bytes }),
    }),
};
