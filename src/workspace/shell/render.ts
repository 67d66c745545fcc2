// A terminal's bytes as the text that a person would have seen.
import type { IBuffer, Terminal } from '@xterm/headless';
import stripAnsi from 'strip-ansi';

export interface Size {
  cols: number;
  rows: number;
}

export async function newEmulator(size: Size, scrollback: number): Promise<Terminal> {
  const { default: xterm } = await import('@xterm/headless');
  return new xterm.Terminal({ ...size, scrollback, allowProposedApi: true, logLevel: 'off' });
}

/** Rows that the terminal wrapped are joined again. */
export function textOf(buffer: IBuffer): string {
  let text = '';
  for (let row = 0; row < buffer.length; row++) {
    const line = buffer.getLine(row);
    text += `${row === 0 || line?.isWrapped ? '' : '\n'}${line?.translateToString(true)}`;
  }
  return text;
}

// Built from strings, since these are the control characters that a pattern normally should not hold.
const [escapeKey, controls] = ['\x1b', '\0-\x08\x0b-\x1f\x7f-\x9f'];
const colour = new RegExp(`${escapeKey}\\[[\\d;:]*m`, 'g');
const control = new RegExp(`[${controls}]`, 'g');

/** Quick and rough: follows carriage returns, but no other movement of the cursor. */
export function plainText(raw: string): string {
  const text = stripAnsi(raw).replaceAll('\r\n', '\n');
  const lastDrawn = (line: string) => line.split('\r').findLast(Boolean) ?? '';
  return (text.includes('\r') ? text.split('\n').map(lastDrawn).join('\n') : text).replace(control, '');
}

export async function render(raw: string, size: Size): Promise<string> {
  // Most output is only lines and colours. It needs no emulator, and so keeps its tabs.
  const simple = raw.replace(colour, '').replace(/\r{1,2}\n/g, '\n');
  if (simple.search(control) < 0) return simple;
  const emulator = await newEmulator(size, raw.length);
  await new Promise<void>((resolve) => emulator.write(raw, resolve));
  const text = textOf(emulator.buffer.active);
  emulator.dispose();
  return text;
}
