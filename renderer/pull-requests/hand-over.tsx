import { useState } from 'react';
import { LinkButton } from '../controls/buttons.tsx';
import { call, type Input } from '../state/bridge.ts';
import { showSession, useSession } from '../state/session.ts';
import { newSessionConfig } from '../state/session-actions.ts';
import { useAction } from '../state/use-action.ts';

type HandOver = Input<'pull.handOver'>;

/** The branch is checked out in the project's own folder, so a new session starts there. The composer is left alone. */
async function handOver(request: HandOver): Promise<void> {
  const message = await call('pull.handOver', request);
  let { sessionId } = request;
  if (!sessionId) {
    const config = newSessionConfig();
    await call('message.check', { config, text: message.text });
    sessionId = (await call('session.create', { config })).id;
  }
  await call('session.send', { sessionId, ...message, delivery: 'queue' });
  if (!request.sessionId) await showSession(sessionId);
}

/** Once pressed, it stays pressed until the agent has come to rest. */
export function HandOverButton({ label, ...request }: HandOver & { label: string }) {
  const { run, busy } = useAction({ alertOnFailure: true });
  const atWork = useSession(({ state }) => Boolean(state.turn) || state.queue.length > 0);
  const [sent, setSent] = useState<string>();
  const [wasAtWork, setWasAtWork] = useState(atWork);
  if (atWork !== wasAtWork) {
    setWasAtWork(atWork);
    if (!atWork) setSent(undefined);
  }
  const what = JSON.stringify(request.what);
  if (atWork && sent === what) return <small className="dim figure">Sent to the agent</small>;
  return (
    <LinkButton
      needs="pull.handOver"
      disabled={busy}
      onClick={() => run(() => handOver(request).then(() => setSent(what)))}
    >
      {label}
    </LinkButton>
  );
}
