// The engine hears nothing of what the user's own programs do to files, so what shows them asks now and then.
import { call, type Input } from './bridge.ts';
import type { Trigger } from './use-engine-query.ts';

/** Fires after each rest, but not while the window is hidden. */
export const repeatedly =
  (restMs: () => number): Trigger =>
  (changed) => {
    const tick = () => {
      if (!document.hidden) changed();
      timer = setTimeout(tick, restMs());
    };
    let timer = setTimeout(tick, restMs());
    return () => clearTimeout(timer);
  };

const stampMs = 1000;

/** One of these files has changed, or the names in one of these folders. Only a short stamp crosses the link. */
export const onDisk =
  (input: Input<'files.stamp'>): Trigger =>
  (changed) => {
    let known: string | undefined;
    let asking = false;
    const ask = async () => {
      if (asking) return;
      asking = true;
      // The read that follows a failure says what is wrong.
      const stamp = await call('files.stamp', input).catch(() => 'failed');
      asking = false;
      if (known !== undefined && stamp !== known) changed();
      known = stamp;
    };
    void ask();
    return repeatedly(() => stampMs)(ask);
  };
