// Text from a page, a file or a tool must never become a memory by itself, and a model may paraphrase such text.
// So full mode keeps only what was said before the model had read any, or what is a whole sentence of the user's.
// Whatever is not known to be harmless counts as outside text.
import { constraintsIn } from '../../context/constraints.ts';
import type { Words } from '../../context/preserved.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { gistOf, pointsElsewhere, shareOf } from '../../memory/words.ts';
import { isForgeText } from '../../protocol/events/attachments.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import type { SessionScope } from '../session/scope.ts';

/** These answer only with Sightline's words, the model's or the user's. */
const closedTools = new Set(['remember', 'todo', 'ask_user', 'propose_plan']);
/** These notes hold Sightline's words or the user's, and at most the names of files and branches. */
// biome-ignore format: A list of short words reads best as a paragraph.
const closedNotes = new Set([
  'environment', 'repository', 'head', 'masked', 'container', 'attendance', 'date', 'mode', 'memory', 'pins',
  'interrupted', 'crashed', 'continue', 'over-budget', 'message-withheld',
]);
const types = ['epoch.started', 'user.message', 'note.added', 'tool.finished', 'hook.finished'] as const;

/** A longer message is mostly pasted. */
const longestTyped = 2000;
const quotes = /^\s*(>|```|~~~)/m;

/** Names what the event brought in from outside, if anything. */
function outsideIn(event: EventOf<(typeof types)[number]>): string | false {
  switch (event.type) {
    case 'epoch.started':
      return event.tools.some(({ name }) => name.startsWith('mcp_')) && "an MCP server's descriptions";
    case 'user.message':
      if (event.byAgent) return "another agent's brief";
      if (event.untyped) return 'a message that you did not type';
      if (event.expansion !== undefined) return "a command's template";
      if (event.attachments?.length) return 'an attachment';
      return (event.text.length > longestTyped || quotes.test(event.text)) && 'quoted or pasted text';
    case 'note.added':
      if (event.topic.startsWith('instructions:')) return 'an instruction file';
      return !closedNotes.has(event.topic) && 'text from a file, a server or another agent';
    case 'tool.finished':
      return event.status !== 'rejected' && !closedTools.has(event.tool) && `the result of ${event.tool}`;
    case 'hook.finished':
      return event.callId !== undefined && "a hook's answer";
  }
}

/** The first outside text that the model had been sent when it last replied. Rewound events count too. */
export async function outsideTextRead(scope: SessionScope): Promise<string | undefined> {
  const { log } = scope;
  if (scope.parent) return "another agent's brief";
  if (log.state.taskId) return "a task's description";
  if (importedThrough(scope.workdir.ledger, scope.log.id) > 0) return 'an imported or deleted session';
  const through = log.reader.last('model.replied')?.seq;
  for await (const event of withoutBlocking(log.reader.pages({ types, through }))) {
    const found = outsideIn(event);
    if (found) return found;
  }
  return undefined;
}

/**
 * The last event that an import may have brought, or 0. Anyone may have written what that gives as the user's words.
 * A fork can end before the event that marks an import, so its source is asked, and one that is gone is not trusted.
 */
function importedThrough(ledger: Ledger, sessionId: string): number {
  const marks = [...ledger.reader(sessionId).pages({ types: ['session.imported', 'session.forked'] })].flat();
  const imported = marks.findLast(({ type }) => type === 'session.imported')?.seq ?? 0;
  const fork = marks.findLast((mark) => mark.type === 'session.forked');
  if (!fork || fork.seq < imported) return imported;
  return Math.min(fork.through, ledger.summary(fork.from) ? importedThrough(ledger, fork.from) : fork.through);
}

const mostMessages = 30;

/** What the user has typed, without what they quoted or pasted, and without what was written for them. */
function typedBy(scope: SessionScope, since = 0): string[] {
  const { preserved, reader, state } = scope.log;
  const after = Math.max(since, importedThrough(scope.workdir.ledger, scope.log.id));
  const isTyped = (said: Words) => {
    const event = reader.at(said.seq);
    // An answer may be a choice or a plan in the model's words.
    if (event?.type !== 'user.message') return said.kind === 'reason';
    const isTask = state.taskId && said === preserved.firstRequest;
    return !event.byAgent && !event.untyped && !isTask && !event.attachments?.some(isForgeText);
  };
  return preserved.words
    .slice(-mostMessages)
    .filter((said) => said.seq > after && said.text.length <= longestTyped && isTyped(said))
    .map(({ text }) => text.replace(/^\s*(```|~~~)[\s\S]*?(^\s*\1|(?![\s\S]))|^\s*>.*$/gm, ''));
}

/** An item under "Never do these:" is no statement by itself, so a message with a list is not cut at every full stop. */
const sentencesIn = (typed: string): string[] =>
  /:\s*\n/.test(typed) ? [] : typed.trim().split(/(?<=[.!?。])\s+|\n\s*\n/);

const statementsIn = (typed: string): string[] => [typed, ...constraintsIn(typed), ...sentencesIn(typed)];

const leadIn = /^(?:.*[,;] )?(?:and |also |please |can you |could you )*(?:remember|note)(?: that| this| to)?[:,]? +/i;

/** The user's own wording of `text`, if it has the gist of a whole sentence or message of theirs. */
export function asTheUserSaid(scope: SessionScope, text: string): string | undefined {
  const gist = gistOf(text);
  return typedBy(scope)
    .flatMap(statementsIn)
    .flatMap((said) => [said.trim().replace(leadIn, ''), said.trim()])
    .find((said) => !/[?？]$/.test(said) && gistOf(said) === gist);
}

const pointsBack = /^(?:please )?remember (?:that|this|it)(?: for [\w ]+)?[.!]?$/i;

/** What the user asks to have remembered: "Remember that X", or "X. Remember that." */
const askedIn = (typed: string): string[] =>
  sentencesIn(typed).flatMap((sentence, at, all) => {
    if (pointsBack.test(sentence)) return all[at - 1] ?? [];
    return leadIn.test(sentence) ? sentence.replace(leadIn, '').replace(/\?$/, '') : [];
  });

/**
 * The sentence of this turn that `text` rewords, since a model seldom quotes. That is one which the user asked to have
 * remembered, if it has half of its words, or a constraint, if it has all of them.
 */
export function asTheUserAsked(scope: SessionScope, text: string): string | undefined {
  const typed = typedBy(scope, scope.log.reader.last('turn.started')?.seq);
  const asked = typed.flatMap(askedIn).filter((said) => shareOf(said, text) >= 0.5);
  const stated = typed.flatMap(constraintsIn).filter((said) => !leadIn.test(said) && shareOf(said, text) === 1);
  return [...asked, ...stated]
    .filter((said) => !pointsElsewhere(said))
    .sort((a, b) => shareOf(b, text) - shareOf(a, text))[0];
}
