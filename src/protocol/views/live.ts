// The reply that is streaming right now. None of it is stored; `model.replied` replaces it.

import type { ProblemData } from '../problem.ts';

export type LivePart =
  | { type: 'reasoning' | 'commentary' | 'text'; text: string }
  /** `narration` is the call's intent so far, and `subject` its file or command once that has arrived. */
  | { type: 'call'; tool: string; narration: string; subject: string };

export interface Live {
  /** Set from the moment a request is sent until its reply is stored. */
  waitingSince?: number;
  /** Set while the next step waits for a summary to make room. */
  summarisingSince?: number;
  /** Set while the turn waits for a language server to check its changes. */
  checking?: boolean;
  /** Set once the model has sent nothing for a while. */
  quietSince?: number;
  retry?: { why: string; attempt: number; at: number };
  /** The turn has stopped, and even its end could not be stored. */
  problem?: ProblemData;
  /** The parts are stored at their index in the reply, so the array may have gaps. */
  parts: (LivePart | undefined)[];
}

export type LiveUpdate =
  | { type: 'reset'; live: Live }
  /** Without `since`, the model has begun to send again. */
  | { type: 'quiet'; since?: number }
  | { type: 'append'; index: number; part: 'reasoning' | 'commentary' | 'text'; text: string }
  | { type: 'call'; index: number; tool: string; narration: string; subject: string };

export const nothingLive: Live = { parts: [] };

export function foldLive(live: Live, update: LiveUpdate): Live {
  if (update.type === 'reset') return update.live;
  if (update.type === 'quiet') return { ...live, quietSince: update.since };
  const parts = [...live.parts];
  const before = parts[update.index];
  parts[update.index] =
    update.type === 'call'
      ? { type: 'call', tool: update.tool, narration: update.narration, subject: update.subject }
      : { type: update.part, text: (before && before.type !== 'call' ? before.text : '') + update.text };
  return { waitingSince: live.waitingSince, parts };
}
