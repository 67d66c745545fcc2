// Only this part of the palette is loaded with the window. The rest is loaded when it is first opened.
import './search.css';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import { shortcut } from '../controls/keys.ts';
import { showOtherAgents } from '../other-agents/auditing.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { goTo } from './finding.ts';

const useShown = create<{ palette?: ReactNode; only?: 'files' }>(() => ({}));

const close = () => useShown.setState({ palette: undefined });

/** With `only`, it is quick-open. */
export async function togglePalette(only?: 'files'): Promise<void> {
  const shown = useShown.getState();
  if (shown.palette && shown.only === only) return close();
  const { Palette } = await import('./palette.tsx');
  useShown.setState({ only, palette: <Palette only={only} onClose={close} /> });
}

async function goToDestination(): Promise<void> {
  const destination = await call('window.takeDestination', {});
  if (destination) await ('page' in destination ? showOtherAgents() : goTo(destination));
}

const followOtherWindow = () => attempt(goToDestination());

export function PaletteHost() {
  useEffect(() => {
    followOtherWindow();
    return onPush('destination', followOtherWindow);
  }, []);
  return useShown(({ palette }) => palette);
}

export function SearchButton() {
  return (
    <button type="button" className="row list-item dim search-button" onClick={() => attempt(togglePalette())}>
      <Search />
      <span className="grow clip">Search everything</span>
      <kbd aria-hidden>{shortcut('K')}</kbd>
    </button>
  );
}
