// The folds of the session on show.
import { create } from 'zustand';
import type { SessionEvent } from '../../src/protocol/events.ts';
import { foldLive, type Live, nothingLive } from '../../src/protocol/live.ts';
import { emptySessionState, foldSessionState, type SessionState } from '../../src/protocol/session-state.ts';
import { emptyTranscript, foldTranscript, type Transcript } from '../../src/protocol/transcript.ts';
import { attempt } from './alert.ts';
import { addAttachments } from './attachments.ts';
import { call, onPush } from './bridge.ts';
import { draftKey, remember, useView } from './view.ts';

interface OpenSession {
  /** Absent for a new session, which is created by its first message. */
  id?: string;
  loading: boolean;
  state: SessionState;
  transcript: Transcript;
  live: Live;
}

const blank: OpenSession = {
  id: undefined,
  loading: false,
  state: emptySessionState,
  transcript: emptyTranscript,
  live: nothingLive,
};

export const useSession = create<OpenSession>(() => blank);

/** Coming back to one of these fetches only what is new. */
let recent: OpenSession[] = [];
const recentLimit = 3;
let leave = () => {};

export async function showSession(id: string | undefined): Promise<void> {
  const before = useSession.getState();
  if (before.id === id) return;
  leave();
  const known = recent.find((session) => session.id === id);
  recent = [before, ...recent].filter((session) => session.id && session.id !== id).slice(0, recentLimit);
  useSession.setState({ ...(known ?? blank), id, loading: id !== undefined, live: nothingLive });
  remember('session', id);
  if (id) await subscribe(id);
}

async function subscribe(sessionId: string): Promise<void> {
  // Pushes may overtake the answer, and then wait for it.
  let early: (() => void)[] | undefined = [];
  const inOrder = (push: { sessionId: string }, apply: () => void) => {
    if (push.sessionId !== sessionId) return;
    if (early) early.push(apply);
    else apply();
  };
  const stops = [
    onPush('events', (push) => inOrder(push, () => absorb(push.events))),
    onPush('live', (push) =>
      inOrder(push, () => useSession.setState(({ live }) => ({ live: foldLive(live, push.update) }))),
    ),
  ];
  let left = false;
  leave = () => {
    left = true;
    leave = () => {};
    for (const stop of stops) stop();
    attempt(call('session.unsubscribe', { sessionId }));
  };

  try {
    const { events, live } = await call('session.subscribe', { sessionId, after: useSession.getState().state.seq });
    if (left) return;
    absorb(events);
    useSession.setState({ live, loading: false });
    for (const apply of early) apply();
    early = undefined;
  } catch (error) {
    if (!left) await showSession(undefined);
    throw error;
  }
}

function absorb(arrived: SessionEvent[]): void {
  let { state, transcript, live } = useSession.getState();
  const events = arrived.filter((event) => event.seq > state.seq);
  const returned: string[] = [];
  for (const event of events) {
    if (event.type === 'model.replied') live = nothingLive;
    if (event.type === 'input.removed' && event.returned) {
      const key = `returned:${event.sessionId}` as const;
      const input = state.queue.find(({ inputId }) => inputId === event.inputId);
      if (input && !input.byAgent && event.seq > (useView.getState()[key] ?? 0)) {
        returned.push(input.text);
        addAttachments(event.sessionId, input.attachments ?? []);
        remember(key, event.seq);
      }
    }
    state = foldSessionState(state, event);
  }
  useSession.setState({ state, live, transcript: foldTranscript(transcript, events) });
  if (returned.length > 0) addToDraft(returned);
}

/** In front of whatever has been typed since. */
function addToDraft(texts: string[]): void {
  const key = draftKey(useSession.getState().id);
  remember(key, [...texts, useView.getState()[key]].filter(Boolean).join('\n\n'));
}
