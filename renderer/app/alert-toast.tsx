import { X } from 'lucide-react';
import { type SyntheticEvent, useEffect } from 'react';
import { Button, IconButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { dismissAlert, useAlert } from '../state/alert.ts';
import { onSessionChange, useSession } from '../state/session.ts';
import { useSettings } from '../state/settings.ts';
import { draftKey, useView } from '../state/view.ts';

/** These problems apply only while a turn runs, so their alerts go when it ends. */
const aboutTheTurn = new Set<string | undefined>(['session.busy', 'rewind.running', 'approval.gone']);

/** Dismisses the alert once the session, turn, settings or draft that caused it has changed. */
function dismissWhenOutdated(): () => void {
  const stops = [
    onSessionChange(dismissAlert),
    useSession.subscribe(({ state }, before) => {
      if (before.state.turn && !state.turn && aboutTheTurn.has(useAlert.getState().alert?.code)) dismissAlert();
    }),
    useSettings.subscribe((now, before) => {
      const [is, was] = [now, before].map(({ inForce, problem }) => JSON.stringify([inForce, problem]));
      if (is !== was) dismissAlert();
    }),
    useView.subscribe((view, before) => {
      const key = draftKey(useSession.getState().id);
      const shortened = (view[key]?.length ?? 0) < (before[key]?.length ?? 0);
      if (shortened && useAlert.getState().alert?.code === 'input.large') dismissAlert();
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** An open dialog would treat a press on the alert as a press outside itself, and close. */
const keepDialogOpen = (event: SyntheticEvent) => event.stopPropagation();

export function AlertToast() {
  useEffect(dismissWhenOutdated, []);
  const alert = useAlert((state) => state.alert);
  if (!alert) return null;
  const { message, level = 'error', offer } = alert;
  return (
    <section className="alert" aria-label="Problem" aria-live="polite" onPointerDown={keepDialogOpen}>
      <Callout level={level} text={message}>
        {offer && <Button onClick={offer.act}>{offer.label}</Button>}
      </Callout>
      <IconButton small className="alert-dismiss" icon={X} label="Dismiss" onClick={dismissAlert} />
    </section>
  );
}
