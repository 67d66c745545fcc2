// Finds the issues that a draft names, and attaches them.
import { useEffect, useRef, useState } from 'react';
import type { Attachment } from '../../src/protocol/events/attachments.ts';
import type { Delivery } from '../../src/protocol/events/events.ts';
import type { IssueHead } from '../../src/protocol/forge.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { addAttachments, attachmentsOf, removeAttachments } from '../state/attachments.ts';
import { call } from '../state/bridge.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { referencesIn } from './references.ts';

/** Each request counts against the forge's limit, so one is made only when the typing pauses. */
const pauseMs = 250;
/** How long a message waits for numbers that may be no issues at all. */
const patienceMs = 3000;

/** `query` is what follows the `#`, if one is being typed. `status` stands in for an empty list. */
export function useIssueSearch(
  sessionId: string | undefined,
  query?: string,
): { issues: IssueHead[]; status?: string } {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(setSettled, query === undefined ? 0 : pauseMs, query);
    return () => clearTimeout(timer);
  }, [query]);
  const { value: standing } = useEngineQuery('forge.standing', settled !== undefined && { sessionId });
  const isSettled = query !== undefined && query === settled;
  const search = isSettled && standing?.state === 'ready' && { sessionId, text: query };
  const { value: issues, problem } = useEngineQuery('issues.find', search);
  // A word after `#` is often something else, so only a number or a bare `#` is told why nothing shows.
  if (!isSettled || issues?.length || /\D/.test(query)) return { issues: (isSettled && issues) || [] };
  if (standing?.state === 'signed-out') return { issues: [], status: `Issues need a login. ${standing.advice}` };
  if (standing?.state === 'other' && !standing.service)
    return { issues: [], status: `For issues, sign in to ${standing.repository.host} in the Changes tab.` };
  if (!search) return { issues: [] };
  return { issues: [], status: problem ?? (issues ? 'No issue matches.' : 'Looking for issues…') };
}

const nameOf = (number: number) => `Issue #${number}`;

interface Hindrance {
  sessionId?: string;
  text: string;
  /** How the message that is held back was to be sent. */
  delivery?: Delivery;
  /** Ends the wait for a slow forge. */
  skip?(): void;
}

/** Attaches issues to a session's draft: one that is chosen, or those that the text names as it is sent. */
export function useIssueAttaching(sessionId: string | undefined) {
  /** The issues that were chosen and are still being read. */
  const [pending, setPending] = useState<number[]>([]);
  const [hindrance, setHindrance] = useState<Hindrance>();
  const [slow, setSlow] = useState<Hindrance>();
  /** A chip that the user has removed stays away, though the text still names its issue. */
  const declined = useRef(new Set<string>());
  const sentCount = useRef(0);
  const keyOf = (name: string) => `${sessionId} ${name}`;

  const read = (number: number) => call('issue.attach', { sessionId, number });
  const add = (attachment: Attachment) => {
    const older = attachmentsOf(sessionId).filter(({ name }) => name === attachment.name);
    removeAttachments(sessionId, older);
    addAttachments(sessionId, [attachment]);
  };
  const notAttached = (number: number, error: unknown) =>
    `${nameOf(number)} was not attached. ${describeProblem(error).message}`;

  async function attach(number: number): Promise<void> {
    setHindrance(undefined);
    setPending((numbers) => [...numbers, number]);
    // A message that is sent meanwhile reads the issue for itself, and the next draft must not get it.
    const sent = sentCount.current;
    await read(number).then(
      (attachment) => sent === sentCount.current && add(attachment),
      (error) => setHindrance({ sessionId, text: notAttached(number, error) }),
    );
    setPending((numbers) => numbers.filter((other) => other !== number));
  }

  /** Resolves to the reasons why any of `needed` could not be read. A number that is no issue's is just text. */
  async function readNamed(numbers: number[], needed: number[], signal: AbortSignal): Promise<string[]> {
    const { state } = await call('forge.standing', { sessionId });
    if (state !== 'ready') return [];
    const results = await Promise.allSettled(numbers.map(read));
    if (signal.aborted) return [];
    return results.flatMap((result, index) => {
      const number = numbers[index] ?? 0;
      if (result.status === 'fulfilled') add(result.value);
      else if (needed.includes(number) && describeProblem(result.reason).code !== 'forge.missing')
        return notAttached(number, result.reason);
      return [];
    });
  }

  /** Resolves to whether the message may go. If not, `notice` says why. */
  async function attachNamed(text: string, delivery: Delivery): Promise<boolean> {
    setHindrance(undefined);
    const isSettled = (name: string) =>
      declined.current.has(keyOf(name)) || attachmentsOf(sessionId).some((one) => one.name === name);
    const { named, surely } = referencesIn(text);
    const numbers = [...new Set([...pending, ...named])].filter((number) => !isSettled(nameOf(number)));
    if (numbers.length === 0) return true;
    const needed = numbers.filter((number) => pending.includes(number) || surely.includes(number));
    const waiting = new AbortController();
    const skipped = Promise.withResolvers<string[]>();
    const reading = `Reading ${numbers.map((number) => `#${number}`).join(', ')}…`;
    const timer = setTimeout(setSlow, 600, { sessionId, text: reading, skip: () => skipped.resolve([]) });
    if (needed.length === 0) setTimeout(skipped.resolve, patienceMs, []);
    const [why] = await Promise.race([readNamed(numbers, needed, waiting.signal), skipped.promise]).catch((error) =>
      needed.map((number) => notAttached(number, error)),
    );
    waiting.abort();
    clearTimeout(timer);
    setSlow(undefined);
    if (why) setHindrance({ sessionId, text: `${why} Your message has not been sent.`, delivery });
    return !why;
  }

  const shown = slow ?? hindrance;
  const { skip, delivery } = shown ?? {};
  const notice = (sendWithout: (delivery: Delivery) => void) =>
    shown &&
    shown.sessionId === sessionId && (
      <Callout level={slow ? 'info' : 'warning'} text={shown.text}>
        {(skip ?? delivery) && (
          <Button onClick={() => (delivery ? sendWithout(delivery) : skip?.())}>Send without it</Button>
        )}
        {!slow && <Button onClick={() => setHindrance(undefined)}>Dismiss</Button>}
      </Callout>
    );
  return {
    attach,
    attachNamed,
    pending: pending.length,
    notice,
    decline: (name: string) => void declined.current.add(keyOf(name)),
    /** Call once the draft has been sent. */
    reset() {
      sentCount.current++;
      setPending([]);
      declined.current.clear();
      setHindrance(undefined);
    },
  };
}
