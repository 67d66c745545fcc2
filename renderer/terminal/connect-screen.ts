import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { Terminal } from '@xterm/xterm';
import { chordOf } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { darkScheme, terminalTheme } from './terminal-theme.ts';

const fontFamily = '"JetBrains Mono Variable", monospace';
const fontSize = 12;
const resetScreen = '\x1bc';
/** Chords left to the menu and the browser. Ctrl+Shift+V pastes. */
const passedOn = new Set(['Mod+`', 'Mod+Shift+~', 'Mod+,', 'Mod+Shift+v']);

const openLink = (_event: MouseEvent, url: string) => window.open(url);
/** The terminal may have been closed while a report about it was on its way. */
const report = (sent: Promise<unknown>) => sent.catch(() => {});

// xterm measures its cells once, so the font has to be there first.
await document.fonts.load(`${fontSize}px ${fontFamily}`);

/** Draws a terminal in `element` and passes keys to it, until `signal` aborts. */
export async function connectScreen(element: HTMLElement, terminalId: string, signal: AbortSignal): Promise<void> {
  const terminal = new Terminal({
    fontFamily,
    fontSize,
    lineHeight: 1.2,
    scrollback: 5000,
    // Also the width of the scroll bar.
    overviewRuler: { width: 8 },
    minimumContrastRatio: 4.5,
    cursorInactiveStyle: 'none',
    theme: terminalTheme(),
    linkHandler: { activate: openLink },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.loadAddon(new WebLinksAddon(openLink));
  terminal.open(element);
  fit.fit();

  terminal.attachCustomKeyEventHandler((event) => {
    const chord = chordOf(event) ?? '';
    if (chord !== 'Mod+Shift+c') return !passedOn.has(chord);
    if (event.type === 'keydown') attempt(navigator.clipboard.writeText(terminal.getSelection()));
    return false;
  });
  terminal.onData((data) => report(call('terminal.write', { terminalId, data })));
  const sendSize = () => report(call('terminal.resize', { terminalId, cols: terminal.cols, rows: terminal.rows }));
  terminal.onResize(sendSize);
  darkScheme.addEventListener(
    'change',
    () => {
      terminal.options.theme = terminalTheme();
    },
    { signal },
  );
  const resizing = new ResizeObserver(() => fit.fit());
  resizing.observe(element);

  const draw = ({ data, reset }: { data: string; reset?: boolean }) =>
    terminal.write(reset ? resetScreen + data : data, () =>
      report(call('terminal.ack', { terminalId, length: data.length })),
    );
  // Pushes may overtake the first screen, and then wait for it.
  let early: Parameters<typeof draw>[0][] | undefined = [];
  const stopListening = onPush('terminal-data', (push) => {
    if (push.terminalId !== terminalId) return;
    if (early) early.push(push);
    else draw(push);
  });
  signal.addEventListener('abort', () => {
    stopListening();
    resizing.disconnect();
    terminal.dispose();
    report(call('terminal.detach', { terminalId }));
  });

  await sendSize();
  if (signal.aborted) return;
  const { screen } = await call('terminal.attach', { terminalId });
  if (signal.aborted) return;
  terminal.write(screen);
  early.forEach(draw);
  early = undefined;
}
