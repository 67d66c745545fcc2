import fs from 'node:fs';
import path from 'node:path';
import { expectRules } from '../../agent/grants.ts';
import type { Session } from '../../agent/session.ts';
import { entryText } from '../../context/entries.ts';
import { suggestRules } from '../../context/pin-rules.ts';
import { Replay } from '../../context/replay.ts';
import { costOf, modelInfo } from '../../models/catalogue.ts';
import type { summaryCommands } from '../../protocol/commands/summary.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Pin } from '../../protocol/summary.ts';
import { readTextFile } from '../../workspace/json-file.ts';
import type { Handlers } from './caller.ts';

/** About how long a summary is, in tokens. */
const usualSummary = 1000;

function updateCost({ log }: Session): number | undefined {
  const { config, usage } = log.state;
  if (!config.model || !log.state.epoch) return undefined;
  const { tokens } = log.conversation;
  const cacheRead = usage.cacheRead > 0 ? tokens : 0;
  return costOf(modelInfo(config.model.name), {
    input: tokens - cacheRead,
    cacheRead,
    cacheWrite: 0,
    output: usualSummary,
  });
}

function pinned({ log }: Session, text: string): Pin {
  const pin = log.memory.pins.get(text);
  if (!pin) throw new Problem('pin.unknown', 'That text is no longer pinned.');
  return pin;
}

export const summaryHandlers: Handlers<typeof summaryCommands> = {
  'summary.read'({ sessionId }, { project }) {
    const session = project.session(sessionId);
    const { words, pins, revisions } = session.log.memory;
    return {
      request: words[0]?.text,
      pins: [...pins.values()].map((pin) => ({ ...pin, suggestedRules: suggestRules(pin.text, project.root) })),
      revisions,
      updating: session.summaries.pending !== undefined,
      updateCost: updateCost(session),
    };
  },

  'summary.edit': ({ sessionId, text }, { project }) => project.session(sessionId).summaries.edit(text),

  'summary.update': ({ sessionId }, { project }) => project.session(sessionId).summaries.revise({ cause: 'update' }),

  'summary.replaced'({ sessionId, revision }, { project, ledger }) {
    const { from = 0, through = 0 } = project.session(sessionId).log.memory.revisions[revision - 1]?.replaced ?? {};
    const events = ledger
      .events(sessionId)
      .filter(({ type }) => type !== 'context.pruned' && type !== 'context.compacted');
    const { entries } = new Replay(events, ledger.blobs).conversation;
    return entries
      .filter(({ seq }) => seq >= from && seq <= through)
      .map((entry) => entryText(entry, 1000))
      .filter(Boolean)
      .join('\n\n');
  },

  'session.compact': ({ sessionId, focus }, { project }) =>
    project.session(sessionId).compact(focus?.trim() || undefined),

  'pin.add'({ sessionId, text }, { project }) {
    const { log } = project.session(sessionId);
    log.append({ type: 'pin.set', text, source: 'user', rules: log.memory.pins.get(text)?.rules ?? [] });
  },

  'pin.remove'({ sessionId, text }, { project }) {
    const session = project.session(sessionId);
    session.log.append({ type: 'pin.removed', text: pinned(session, text).text });
  },

  'pin.enforce'({ sessionId, text, rules }, { project }) {
    const session = project.session(sessionId);
    expectRules(rules);
    session.log.append({ type: 'pin.set', ...pinned(session, text), rules });
  },

  'pin.record'({ sessionId, text }, { project }) {
    const file = path.join(project.root, 'AGENTS.md');
    const before = readTextFile(file) ?? '';
    const newline = before.includes('\r\n') ? '\r\n' : '\n';
    const line = `- ${pinned(project.session(sessionId), text).text.replace(/\r?\n/g, `${newline}  `)}`;
    if (!before.includes(line)) fs.appendFileSync(file, `${/(?:^|\n)$/.test(before) ? '' : newline}${line}${newline}`);
    return file;
  },
};
