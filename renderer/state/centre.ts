import { create } from 'zustand';

/** What the middle of the window shows. It is not remembered, so that a restart reads no other agent's folder. */
export const useCentre = create<{ shows: 'session' | 'other-agents' }>(() => ({ shows: 'session' }));
