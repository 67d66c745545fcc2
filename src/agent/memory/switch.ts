import type { Workdir } from '../session/workdir.ts';

/** A trusted project can switch memory off, but not on again for a user who has switched it off. */
export const isMemoryOn = (workdir: Workdir): boolean =>
  workdir.userSettings().memory !== false && workdir.settings().memory !== false;
