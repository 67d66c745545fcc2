// How a memory is proposed, and the two sources that cost no request: a rejection's reason, and a repeated pin.
import { constraintsIn } from '../../context/constraints.ts';
import { Preserved } from '../../context/preserved.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import { MemoryStore } from '../../memory/store.ts';
import { gistOf, holdsSecret, isWorthProposing, ownWords, pointsElsewhere, visible } from '../../memory/words.ts';
import { reportProblem } from '../../platform/app-log.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { longestMemory } from '../../protocol/commands/memory.ts';
import type { ApprovalRequest } from '../../protocol/events/approvals.ts';
import type { MemoryCause } from '../../protocol/events/memory.ts';
import { ifPossible } from '../../protocol/problem.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { modeOf, rootOf } from '../session/lineage.ts';
import type { SessionScope } from '../session/scope.ts';
import { asTheUserSaid, outsideTextRead } from './provenance.ts';
import { isMemoryOn } from './switch.ts';

interface Proposal {
  text: string;
  cause: MemoryCause;
  /** The event that it comes from. */
  seq: number;
  callId?: string;
  /** With one, it waits for the user in full mode too. */
  caution?: string;
}

/** `known`, `waiting` and `decided` are for one that the user has been shown before. */
export type Outcome = 'kept' | 'proposed' | 'known' | 'waiting' | 'decided' | 'secret';

/** A sub-agent's proposal is announced in the root session, where the user is reading. */
export async function propose(scope: SessionScope, { text, cause, seq, callId, caution }: Proposal): Promise<Outcome> {
  const { log, workdir } = scope;
  if (holdsSecret(text, await workdir.secrets.redactor())) return 'secret';
  const kept = modeOf(scope) === 'full' && !caution;
  const source = { cause, project: log.project, sessionId: log.id, seq, callId };
  const { memory, isNew } = await new MemoryStore(workdir.home, log.project).propose(
    { text, at: Date.now(), source, caution, keptByMode: kept },
    kept ? 'kept' : 'proposed',
  );
  if (!memory) return 'decided';
  if (!isNew) return memory.state === 'kept' ? 'known' : 'waiting';
  rootOf(scope).log.append({
    type: 'memory.proposed',
    memoryId: memory.id,
    text,
    scope: memory.scope,
    cause,
    callId: scope.parent ? undefined : callId,
    kept,
    caution,
  });
  return memory.state;
}

/** Nobody asked for such a proposal, so its failure costs a notice and never the turn. */
async function unasked({ log }: SessionScope, work: () => Promise<unknown>): Promise<void> {
  await work().catch((error) => {
    const text = `Your words could not be proposed as a memory. ${reportProblem('memory', error).message}`;
    ifPossible(() => log.append({ type: 'notice', level: 'warning', text }));
  });
}

/** The other kinds are questions about the turn itself, whose answers do not outlast it. */
const rejectable: ApprovalRequest['kind'][] = ['edit', 'command', 'read', 'network', 'search', 'tool', 'plan'];
const longestSubject = 80;

/** Call it with the user's own rejection. A hook or another agent answers no approval. */
export function proposeReason(scope: SessionScope, request: ApprovalRequest, given: string, callId?: string) {
  return unasked(scope, async () => {
    const { log, workdir } = scope;
    const whole = visible(given);
    if (!rejectable.includes(request.kind) || !isMemoryOn(workdir)) return;
    const seq = log.reader.last('approval.resolved')?.seq ?? log.state.seq;
    const isSecret = holdsSecret(request.subject.slice(0, 4000), await workdir.secrets.redactor());
    const subject = isSecret ? '' : oneLine(visible(request.subject), longestSubject);
    const what = prompt('memory', `rejected.${request.kind}`, { subject });
    // Of remarks on a plan, or of a reason that is long or partly for the moment, only the rules are proposed.
    const rules = constraintsIn(whole).filter(isWorthProposing).join(' ');
    const text = (request.kind === 'plan' ? [rules] : [whole, rules])
      .filter(isWorthProposing)
      .map((reason) => prompt('memory', 'rejection', { reason, what }))
      .find(({ length }) => length <= longestMemory);
    if (!text) return;
    const read = modeOf(scope) === 'full' && (await outsideTextRead(scope));
    const from = { cause: 'rejection', seq, callId } as const;
    if (!read) return propose(scope, { ...from, text });
    // The call may carry outside text, so full mode keeps the reason alone, if that makes sense alone.
    if (!pointsElsewhere(ownWords(text))) return propose(scope, { ...from, text: ownWords(text) });
    const caution = `It quotes a call that the agent wrote after reading ${read}, so it waits for you.`;
    return propose(scope, { ...from, text, caution });
  });
}

/** Only the latest few sessions that have had a pin are opened. */
const mostAsked = 3;

/** Call it with the pins that the user has just stated. One that another session of the project has too is proposed. */
export function proposeRepeatedPins(scope: SessionScope, pins: string[]): Promise<void> {
  return unasked(scope, async () => {
    const { log, workdir } = scope;
    // A comment on a diff is about those lines, and a task's attempts all have the same description.
    const lasting = pins.filter(
      (text) => text.length <= longestMemory && !text.includes('\n>') && isWorthProposing(text),
    );
    if (lasting.length === 0 || rootOf(scope).log.state.taskId || !isMemoryOn(workdir)) return;
    const { seq } = log.state;
    const store = new MemoryStore(workdir.home, log.project);
    let doubted = 0;
    for (const text of lasting.slice(0, mostAtOnce)) {
      for (const id of store.notePin(text, rootOf(scope).log.id).slice(-mostAsked).reverse()) {
        const other = await preservedOf(scope, id);
        // That session may have been deleted or rewound, or the user may have removed the pin.
        if (![...other.pins.keys()].some((pinned) => gistOf(pinned) === gistOf(text))) continue;
        const caution = doubtAbout(scope, text, other);
        if (!caution || ++doubted <= mostDoubted)
          await propose(scope, { text: visible(text), cause: 'pin', seq, caution });
        break;
      }
    }
  });
}

const mostAtOnce = 10;
/** A long request that is pasted or tried again must not bring a card for each of its sentences. */
const mostDoubted = 2;

async function preservedOf({ workdir }: SessionScope, sessionId: string): Promise<Preserved> {
  const preserved = new Preserved();
  const pages = workdir.ledger.reader(sessionId).branch({ types: Preserved.types });
  for await (const event of withoutBlocking(pages)) preserved.add(event);
  return preserved;
}

function doubtAbout(scope: SessionScope, text: string, other: Preserved): string | undefined {
  const { pins, firstRequest } = scope.log.preserved;
  if (pins.get(text)?.source === 'user') return undefined;
  if (!asTheUserSaid(scope, text)) return 'It may come from text that you pasted, so it waits for you.';
  const isRetry = firstRequest?.text !== text && firstRequest?.text === other.firstRequest?.text;
  return isRetry ? 'Both sessions began with the same request, so it may hold only for that task.' : undefined;
}
