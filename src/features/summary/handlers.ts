import path from 'node:path';
import { proposeRepeatedPins } from '../../agent/memory/proposals.ts';
import type { Session } from '../../agent/session/session.ts';
import { rulesToEnforce } from '../../audit/pins/pin-rules.ts';
import { Conversation } from '../../context/conversation.ts';
import { entryText } from '../../context/entries.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import type { summaryCommands } from '../../protocol/commands/summary.ts';
import type { Pin } from '../../protocol/events/summary.ts';
import { Problem } from '../../protocol/problem.ts';
import { checkRules } from '../../settings/project-settings.ts';
import type { Handlers } from '../caller.ts';
import { addInstruction } from '../memory/instruction-file.ts';
import type { Project } from '../projects/project.ts';
import { gapsOf } from './pin-gaps.ts';

async function loaded(project: Project, sessionId: string): Promise<Session> {
  const session = project.session(sessionId);
  await session.log.load();
  return session;
}

function pinned({ log }: Session, text: string): Pin {
  const pin = log.preserved.pins.get(text);
  if (!pin) throw new Problem('pin.unknown', 'That text is no longer pinned.');
  return pin;
}

export const summaryHandlers: Handlers<typeof summaryCommands> = {
  async 'summary.read'({ sessionId }, { project }) {
    const session = project.session(sessionId);
    const { firstRequest, pins, revisions, plan } = await session.log.folds.preserved.load();
    const { root } = session.workdir;
    const card = async (pin: Pin) => ({
      ...pin,
      suggestedRules: await rulesToEnforce(pin.text, root),
      gaps: await gapsOf(session.workdir, pin.rules, session),
    });
    return {
      request: firstRequest?.text,
      pins: await Promise.all([...pins.values()].map(card)),
      revisions,
      updating: session.summaries.pending !== undefined,
      plan,
    };
  },

  'summary.edit': async ({ sessionId, text }, { project }) => (await loaded(project, sessionId)).summaries.edit(text),

  'summary.update': async ({ sessionId }, { project }) =>
    (await loaded(project, sessionId)).summaries.revise({ cause: 'update' }),

  'summary.cancel': ({ sessionId }, { project }) => project.session(sessionId).cancelSummary(),

  async 'summary.replaced'({ sessionId, revision }, { project }) {
    const { preserved, reader } = project.session(sessionId).log;
    const { from = 0, through = 0 } = preserved.revisions[revision - 1]?.replaced ?? {};
    const conversation = new Conversation();
    for await (const event of withoutBlocking(reader.branch({ after: from - 1 }))) {
      // The results of the last step come after `through`.
      if (event.seq > through && event.type === 'model.replied') break;
      if (event.type !== 'context.pruned' && event.type !== 'context.compacted') conversation.add(event);
    }
    return conversation.entries
      .filter(({ seq }) => seq <= through)
      .map((entry) => entryText(entry, 1000))
      .filter(Boolean)
      .join('\n\n');
  },

  'session.compact': async ({ sessionId, focus }, { project }) =>
    (await loaded(project, sessionId)).compact(focus?.trim() || undefined),

  async 'pin.add'({ sessionId, text }, { project }) {
    const session = project.session(sessionId);
    const { log } = session;
    log.append({ type: 'pin.set', text, source: 'user', rules: log.preserved.pins.get(text)?.rules ?? [] });
    await proposeRepeatedPins(session, [text]);
  },

  'pin.remove'({ sessionId, text }, { project }) {
    const session = project.session(sessionId);
    session.log.append({ type: 'pin.removed', text: pinned(session, text).text });
  },

  'pin.enforce'({ sessionId, text, rules }, { project }) {
    const session = project.session(sessionId);
    checkRules(rules);
    session.log.append({ type: 'pin.set', ...pinned(session, text), rules });
  },

  async 'pin.record'({ sessionId, text }, { project }) {
    const file = path.join(project.root, 'AGENTS.md');
    await addInstruction(project.workdir, file, pinned(project.session(sessionId), text).text);
    return file;
  },
};
